FROM docker.io/library/buildpack-deps:bookworm
ENV RUSTUP_HOME=/usr/local/rustup CARGO_HOME=/usr/local/cargo PATH=/usr/local/cargo/bin:$PATH
COPY . /usr/local/rustup/toolchains/stable
# Links take the place of rustup's proxies.
RUN mkdir -p $CARGO_HOME/bin && ln -s $RUSTUP_HOME/toolchains/stable/bin/* $CARGO_HOME/bin && chmod a+w $CARGO_HOME \
 && cargo --version && rustc --version
