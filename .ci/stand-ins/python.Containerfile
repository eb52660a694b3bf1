FROM docker.io/library/buildpack-deps:bookworm
COPY local /usr/local
# With no network, a folder stands in for the index.
COPY wheels /srv/wheels
RUN printf '[global]\nno-index = true\nfind-links = /srv/wheels\n' >/etc/pip.conf && pip install --no-cache-dir pytest \
 && ln -sf /etc/ssl/certs/ca-certificates.crt /usr/local/ssl/cert.pem
ENV PATH=/usr/local/bin:$PATH
CMD ["python3"]
