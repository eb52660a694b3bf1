package shell

import (
	"slices"
	"strings"
)

// request follows curl and wget.
func (w *walker) request(name string, words []string) string {
	args := parse(words, table().takes[name]...)
	var headers, files []string
	if name == "curl" {
		headers = args.values("-H", "--header")
		files = args.values("-o", "--output", "--output-dir", "-D", "--dump-header", "-c", "--cookie-jar", "--trace", "--trace-ascii", "--stderr")
		if args.has("-O", "--remote-name", "--remote-name-all") {
			files = append(files, wild)
		}
	} else {
		headers = args.values("--header")
		files = args.values("-O", "--output-document", "-P", "--directory-prefix", "-o", "--output-file", "-a", "--append-output", "--save-cookies")
		if !args.has("-O", "--output-document", "--spider") {
			files = append(files, wild)
		}
	}
	for _, file := range files {
		if file != "-" {
			w.writes(name, Put, file, anything)
		}
	}
	// After --next the headers start afresh, and a config file may have more requests.
	if hasKey(headers) && !args.has("--next", "-:", "-K", "--config") {
		w.count(Remote, name+" calls a server, with an idempotency key")
		w.untraced = true
	} else {
		w.note(Remote, name+" calls a server")
	}
	return anything
}

// hasKey reports whether there is an idempotency key, and none that may differ on a retry.
func hasKey(headers []string) bool {
	var keys []string
	for _, header := range headers {
		if name, value, _ := strings.Cut(header, ":"); strings.EqualFold(name, "Idempotency-Key") {
			keys = append(keys, strings.TrimSpace(value))
		}
	}
	return len(keys) > 0 && !slices.ContainsFunc(keys, func(key string) bool {
		// A $ that is left was quoted by mistake, and would give every effect the same key.
		return key == "" || strings.ContainsAny(key, "$`") || !exact(strings.ReplaceAll(key, effectID, ""))
	})
}
