FROM docker.io/library/buildpack-deps:bookworm
COPY local /usr/local
RUN useradd --uid 1000 --user-group --create-home node && npm --version
CMD ["node"]
