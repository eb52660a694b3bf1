package secrets

import (
	"bytes"
	"math"
	"slices"
	"strings"
)

const digits = "0123456789"

type class int

const (
	symbol class = iota
	digit
	small
	capital
)

func classOf(b byte) class {
	switch {
	case 'a' <= b && b <= 'z':
		return small
	case 'A' <= b && b <= 'Z':
		return capital
	case '0' <= b && b <= '9':
		return digit
	}
	return symbol
}

func alphanumeric(b byte) bool { return classOf(b) != symbol }

func hexadecimal(value []byte) bool { return len(bytes.Trim(value, digits+"abcdefABCDEF")) == 0 }

// skip returns the end of the run of letters, digits and symbols that starts at i.
func skip(text []byte, i int, symbols string) int {
	for i < len(text) && (alphanumeric(text[i]) || strings.IndexByte(symbols, text[i]) >= 0) {
		i++
	}
	return i
}

// skipOnly returns the end of the run of symbols that starts at i.
func skipOnly(text []byte, i int, symbols string) int {
	for i < len(text) && strings.IndexByte(symbols, text[i]) >= 0 {
		i++
	}
	return i
}

// startsWord counts an escape such as \n as a break between words.
func startsWord(text []byte, i int) bool {
	return i == 0 || !alphanumeric(text[i-1]) || (i > 1 && text[i-2] == '\\')
}

// lowerASCII keeps every byte in its place, which bytes.ToLower does not on binary data.
func lowerASCII(text []byte) []byte {
	lower := bytes.Clone(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] = b + 'a' - 'A'
		}
	}
	return lower
}

// head is enough of a value to judge it by.
func head(value []byte) []byte { return value[:min(len(value), 128)] }

func mentions(value []byte, words ...string) bool {
	lower := string(lowerASCII(head(value)))
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lower, word) })
}

// placeholder reports whether a value says that it is made up, or mostly repeats or counts: xxxx, 1234, abcd.
func placeholder(value []byte) bool {
	value = head(value)
	predictable := 0
	for i := 1; i < len(value); i++ {
		if value[i]-value[i-1] <= 1 {
			predictable++
		}
	}
	return 2*predictable > len(value) ||
		mentions(value, "example", "placeholder", "your", "dummy", "fake", "sample", "changeme", "redacted", "xxxxxx")
}

// random tells generated values from names: they use many characters, and often switch between kinds of them.
func random(value []byte) bool {
	value = head(value)
	var counts [256]int
	switches := 0
	for i, b := range value {
		counts[b]++
		if i > 0 {
			from, to := classOf(value[i-1]), classOf(b)
			if from != to && from != symbol && to != symbol && (from != capital || to != small) {
				switches++
			}
		}
	}
	if 4*switches < len(value) {
		return false
	}
	entropy := 0.0
	for _, n := range counts {
		if n > 0 {
			share := float64(n) / float64(len(value))
			entropy -= share * math.Log2(share)
		}
	}
	return entropy >= 3
}
