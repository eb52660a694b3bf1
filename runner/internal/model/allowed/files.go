package allowed

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

var errNotInline = errors.New("the request names a file for the provider to fetch, which Surehand does not allow; send a PNG, JPEG, GIF, WebP or PDF in base64")

// mediaTypes leave out those that can name further files, such as SVG and HTML.
var mediaTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf"}

func file(isInline func(string) bool) rule {
	return func(value json.RawMessage) (json.RawMessage, error) {
		var text string
		if json.Unmarshal(value, &text) != nil || !isInline(text) {
			return nil, errNotInline
		}
		return value, nil
	}
}

func isMediaType(text string) bool { return slices.Contains(mediaTypes, text) }

// isBase64 matters because some gateways take an address wherever they take data.
func isBase64(text string) bool {
	return strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=") == ""
}

func isDataURL(text string) bool {
	rest, isData := strings.CutPrefix(text, "data:")
	media, data, encoded := strings.Cut(rest, ";base64,")
	return isData && encoded && isMediaType(media) && isBase64(data)
}

// elsewhere is for a field that can only point at a file. To leave it out would hide why the request fails.
func elsewhere(json.RawMessage) (json.RawMessage, error) { return nil, errNotInline }
