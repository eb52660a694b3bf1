package workflow

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/surehand-dev/surehand/runner/text"
)

const (
	maxExpressionTokens = 400
	maxTextBytes        = 64 << 10
)

var (
	embedded        = text.Pattern(`\$\{\{((?:'[^']*'|[^'])*?)\}\}`)
	expressionToken = text.Pattern(`'(?:[^']|'')*'|-?\d[\d.]*|[A-Za-z_][\w-]*|[=!<>]=|&&|\|\||\S`)
	placeholder     = text.Pattern(`\{\{|\}\}|\{\d+\}`)
	// precedence lists the binary operators, loosest first.
	precedence = [][]string{{"||"}, {"&&"}, {"==", "!="}, {"<", "<=", ">", ">="}}
)

// resolve evaluates each ${{ }} in v, with contexts such as matrix and env.
func resolve(v, contexts value) value {
	if v.kind >= list {
		v.items = slices.Clone(v.items)
		for i := range v.items {
			v.items[i] = resolve(v.items[i], contexts)
		}
		return v
	}
	if !strings.Contains(v.text, "${{") {
		return v
	}
	if whole := embedded().FindStringSubmatch(v.text); whole != nil && whole[0] == strings.TrimSpace(v.text) {
		return evaluate(whole[1], contexts)
	}
	return replaceWithin(v.text, embedded().ReplaceAllStringFunc, func(match string) string { return evaluate(match[3:len(match)-2], contexts).text })
}

// replaceWithin is replaceAll with a limit on what the parts add, past which the text is unknown.
func replaceWithin(template string, replaceAll func(string, func(string) string) string, part func(string) string) value {
	room := maxTextBytes
	replaced := replaceAll(template, func(match string) string {
		if room < 0 {
			return ""
		}
		next := part(match)
		room -= len(next)
		return next
	})
	if room < 0 {
		return unknown
	}
	return textValue(replaced)
}

// condition evaluates an if, whose ${{ }} may be left out.
func condition(v, contexts value) value {
	switch {
	case v.kind == null:
		return boolValue(true)
	case strings.Contains(v.text, "${{"):
		return resolve(v, contexts)
	}
	return evaluate(v.text, contexts)
}

// evaluate gives unknown for an expression that it cannot read.
func evaluate(source string, contexts value) value {
	e := expression{tokens: expressionToken().FindAllString(source, maxExpressionTokens+1), contexts: contexts}
	if len(e.tokens) > maxExpressionTokens {
		return unknown
	}
	result := e.binary(0)
	if e.malformed || len(e.tokens) > 0 {
		return unknown
	}
	return result
}

type expression struct {
	tokens    []string
	contexts  value
	malformed bool
}

func (e *expression) next() (token string) {
	if len(e.tokens) == 0 {
		e.malformed = true
		return ""
	}
	token, e.tokens = e.tokens[0], e.tokens[1:]
	return token
}

func (e *expression) accept(token string) bool {
	return len(e.tokens) > 0 && e.tokens[0] == token && e.next() != ""
}

func (e *expression) expect(token string) {
	if !e.accept(token) {
		e.malformed = true
	}
}

func (e *expression) binary(level int) value {
	if level == len(precedence) {
		return e.unary()
	}
	left := e.binary(level + 1)
	for len(e.tokens) > 0 && slices.Contains(precedence[level], e.tokens[0]) {
		left = operate(e.next(), left, e.binary(level+1))
	}
	return left
}

func (e *expression) unary() value {
	if e.accept("!") {
		operand := e.unary()
		if !operand.known() {
			return operand
		}
		return boolValue(!operand.truthy())
	}
	v := e.primary()
	for {
		switch {
		case e.accept("."):
			v = member(v, textValue(e.next()))
		case e.accept("["):
			v = member(v, e.binary(0))
			e.expect("]")
		default:
			return v
		}
	}
}

func member(v, key value) value {
	if !key.known() || key.text == "*" {
		return unknown
	}
	if i, err := strconv.Atoi(key.text); err == nil && v.kind == list && i >= 0 && i < len(v.items) {
		return v.items[i]
	}
	return v.get(key.text)
}

func (e *expression) primary() value {
	token := e.next()
	_, notNumber := strconv.ParseFloat(token, 64)
	switch {
	case token == "(":
		defer e.expect(")")
		return e.binary(0)
	case len(token) > 1 && token[0] == '\'':
		return textValue(strings.ReplaceAll(token[1:len(token)-1], "''", "'"))
	case token == "true" || token == "false":
		return boolValue(token == "true")
	case token == "null":
		return value{}
	case notNumber == nil:
		return value{kind: number, text: token}
	case e.accept("("):
		var arguments []value
		for !e.malformed && !e.accept(")") {
			arguments = append(arguments, e.binary(0))
			e.accept(",")
		}
		return call(strings.ToLower(token), arguments)
	}
	return e.contexts.get(token)
}

// operate gives an unknown result for an unknown operand, unless the other one decides.
func operate(operator string, a, b value) value {
	switch {
	case operator == "&&" && !a.known() && b.known() && !b.truthy():
		return b
	case !a.known(), operator == "&&" && !a.truthy(), operator == "||" && a.truthy():
		return a
	case operator == "&&" || operator == "||" || !b.known():
		return b
	}
	return boolValue(compare(operator, a, b))
}

// compare follows GitHub: texts without regard to case, and unlike types as numbers.
func compare(operator string, a, b value) bool {
	order := cmp.Compare(strings.ToLower(a.text), strings.ToLower(b.text))
	if a.kind != plainText || b.kind != plainText {
		if math.IsNaN(a.number()) || math.IsNaN(b.number()) {
			return operator == "!="
		}
		order = cmp.Compare(a.number(), b.number())
	}
	return slices.Contains([][]string{{"<", "<=", "!="}, {"==", "<=", ">="}, {">", ">=", "!="}}[order+1], operator)
}

func (v value) number() float64 {
	n, err := strconv.ParseFloat(v.text, 64)
	switch {
	case v.kind == boolean && v.text == "true":
		return 1
	case v.kind == boolean || v.text == "" && v.kind < list:
		return 0
	case err != nil:
		return math.NaN()
	}
	return n
}

// call evaluates a function in a run where every earlier step has succeeded.
func call(name string, arguments []value) value {
	if i := slices.IndexFunc(arguments, func(v value) bool { return !v.known() }); i >= 0 {
		return arguments[i]
	}
	padded := append(slices.Clip(arguments), value{}, value{})
	a, b := padded[0], padded[1]
	whole, part := strings.ToLower(a.text), strings.ToLower(b.text)
	switch name {
	case "success", "always":
		return boolValue(true)
	case "failure", "cancelled":
		return boolValue(false)
	case "contains":
		if a.kind == list {
			return boolValue(slices.ContainsFunc(a.items, func(item value) bool { return compare("==", item, b) }))
		}
		return boolValue(strings.Contains(whole, part))
	case "startswith":
		return boolValue(strings.HasPrefix(whole, part))
	case "endswith":
		return boolValue(strings.HasSuffix(whole, part))
	case "join":
		if parts, separator := a.scalars(), cmp.Or(b.text, ","); len(parts)*len(separator) < maxTextBytes {
			return textValue(strings.Join(parts, separator))
		}
	case "fromjson":
		if parsed, err := parseYAML(a.text); err == nil {
			return parsed
		}
	case "format":
		return replaceWithin(a.text, placeholder().ReplaceAllStringFunc, func(match string) string {
			i, err := strconv.Atoi(match[1 : len(match)-1])
			if err != nil || i >= len(arguments)-1 {
				return match[:1]
			}
			return arguments[i+1].text
		})
	}
	return unknown
}
