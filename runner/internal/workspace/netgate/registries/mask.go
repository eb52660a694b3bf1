package registries

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"strings"
)

// A Mask lists secrets, and puts as many asterisks in the place of each, so that a reply keeps its length.
type Mask []string

// Text masks a short text.
func (m Mask) Text(text string) string {
	data := []byte(text)
	m.apply(data)
	return string(data)
}

func (m Mask) apply(data []byte) {
	for _, secret := range m {
		wanted := []byte(secret)
		for rest := data; ; {
			at := bytes.Index(rest, wanted)
			if at < 0 {
				break
			}
			copy(rest[at:], strings.Repeat("*", len(wanted)))
			rest = rest[at+len(wanted):]
		}
	}
}

// AskPlainly changes a request so that its reply can be masked: whole, since a secret could come back in parts, and in no encoding but gzip.
func AskPlainly(header http.Header) {
	header.Del("Range")
	header.Del("If-Range")
	encoding := "identity"
	if strings.Contains(header.Get("Accept-Encoding"), "gzip") {
		encoding = "gzip"
	}
	header.Set("Accept-Encoding", encoding)
}

// Reply masks the headers, and the body as it is read. The reply is to a request that AskPlainly has changed.
func (m Mask) Reply(reply *http.Response) error {
	reply.Header.Del("Set-Cookie") // a session is as good as the secret
	reply.Header.Del("Accept-Ranges")
	for _, values := range reply.Header {
		for i := range values {
			values[i] = m.Text(values[i])
		}
	}
	var content io.Reader = reply.Body
	switch encoding := strings.ToLower(strings.Join(reply.Header.Values("Content-Encoding"), ",")); {
	case encoding == "" || encoding == "identity" || reply.Body == http.NoBody:
	case encoding == "gzip" && reply.Request.Header.Get("Accept-Encoding") == "gzip":
		unpacked, err := gzip.NewReader(reply.Body)
		if err != nil {
			return err
		}
		content = unpacked
		reply.Header.Del("Content-Encoding")
		reply.Header.Del("Content-Length")
	default:
		return errors.New("its reply has an encoding that was not asked for, so it cannot be searched for the secret")
	}
	longest := 0
	for _, secret := range m {
		longest = max(longest, len(secret))
	}
	reply.Body = &maskedBody{Closer: reply.Body, mask: m, from: content, longest: longest, buffer: make([]byte, longest+32<<10)}
	return nil
}

// maskedBody holds back the end of what it has read, which may be the start of a secret.
type maskedBody struct {
	io.Closer
	mask    Mask
	from    io.Reader
	longest int
	buffer  []byte
	// ready and then held lie in buffer.
	ready, held []byte
	err         error
}

func (b *maskedBody) Read(p []byte) (int, error) {
	for len(b.ready) == 0 {
		if b.err != nil {
			return 0, b.err
		}
		kept := copy(b.buffer, b.held)
		var more int
		more, b.err = b.from.Read(b.buffer[kept:])
		data := b.buffer[:kept+more]
		b.mask.apply(data)
		safe := max(0, len(data)-b.longest)
		if b.err == io.EOF {
			safe = len(data)
		}
		b.ready, b.held = data[:safe], data[safe:]
	}
	n := copy(p, b.ready)
	b.ready = b.ready[n:]
	return n, nil
}
