# A stand-in for the official golang image, made without a registry. The build context is GOROOT.
FROM localhost/surehand-test
COPY . /usr/local/go
ENV PATH=/go/bin:/usr/local/go/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin GOPATH=/go GOTOOLCHAIN=local
# Spares each fresh sandbox from compiling the standard library's part of a test.
RUN mkdir /tmp/warm && cd /tmp/warm && go mod init warm \
 && printf 'package warm\nimport "testing"\nfunc TestWarm(*testing.T) {}\n' >warm_test.go \
 && go test . && rm -r /tmp/warm
WORKDIR /go
