package config

import (
	"cmp"
	"slices"
	"strings"
)

const (
	maxServers    = 10
	maxServerName = 24
)

func checkServers(servers []MCPServer, tools []Tool) *problem {
	var names []string
	return checkList("mcp_servers", servers, maxServers, func(key string, s MCPServer) *problem {
		if slices.Contains(names, s.Name) {
			return problemAt(key+".name", "two servers are named %q", s.Name).withFix("rename one")
		}
		if i := slices.IndexFunc(tools, func(t Tool) bool { return s.owns(t.Name) }); i >= 0 {
			return problemAt(key+".name", "the tool %s would pass for one of this server's", tools[i].Name).withFix("rename one of the two")
		}
		names = append(names, s.Name)
		return cmp.Or(s.problem(key), s.transportProblem(key), s.memoryProblem(key))
	})
}

// owns reports whether a name, as the agent knows it, is that of one of the server's tools.
func (s MCPServer) owns(tool string) bool { return strings.HasPrefix(tool, s.Name+"__") }

func (s MCPServer) problem(key string) *problem {
	switch {
	case !plainName().MatchString(s.Name) || len(s.Name) > maxServerName || strings.Contains(s.Name+"_", "__"):
		return problemAt(key+".name", "%.80q is not a server's name", s.Name).withFix("use a letter, then up to %d letters, digits, - and _, "+
			"with no _ last or after another", maxServerName-1)
	case s.Name == "mcp":
		return problemAt(key+".name", "other agents keep names that start with mcp__ for themselves").withFix("choose another name")
	}
	return cmp.Or(checkRange(key+".seconds", s.Seconds, maxToolSeconds),
		checkList(key+".tools", s.Tools, maxListItems, checkServedName), checkList(key+".read_only", s.ReadOnly, maxListItems, checkServedName))
}

func checkServedName(key, name string) *problem {
	if name == "" || len(name) > maxNameBytes || strings.ContainsFunc(name, isBlank) || strings.ContainsAny(name, "*,") {
		return problemAt(key, "%.80q is not a name", name).withFix("write one name as the server spells it, with no pattern")
	}
	return nil
}

func (s MCPServer) transportProblem(key string) *problem {
	request := Tool{URL: s.URL, Headers: s.Headers, Secret: s.Secret, SecretHeader: s.SecretHeader}
	switch {
	case (s.URL == "") == (len(s.Command) == 0):
		return problemAt(key, "a server is reached in exactly one way").withFix("give it either url or command")
	case s.URL == "":
		return cmp.Or(s.commandProblem(key), request.secretProblem(key))
	case s.SecretEnv != "":
		return problemAt(key+".secret_env", "only a command has variables").withFix("remove it, or use secret_header")
	case strings.ContainsAny(s.URL, "{}"):
		return problemAt(key+".url", "a server's address has no parameters").withFix("write it like https://mcp.example.com/mcp")
	case len(s.Headers) > maxToolParts:
		return problemAt(key+".headers", "there are more than %d headers", maxToolParts).withFix("remove some")
	}
	return cmp.Or(request.secretProblem(key), request.headersProblem(key), request.addressProblem(key))
}

func (s MCPServer) commandProblem(key string) *problem {
	switch program := s.Command[0]; {
	case program == "" || !strings.HasPrefix(program, "/") && strings.ContainsAny(program, " /"):
		return problemAt(key+".command", "no shell reads this").
			withFix("list a program, by name or absolute path, and then each argument, as in [node, /srv/notes.js]")
	case len(s.Headers) > 0 || s.SecretHeader != "":
		return problemAt(key+".command", "a command gets no headers").withFix("remove headers and secret_header, and use secret_env for a secret")
	case s.SecretEnv != "" && s.Secret == "":
		return problemAt(key+".secret_env", "there is no secret to pass").withFix("add secret: %sNAME", secretPrefix)
	case s.SecretEnv != "" && !variableName().MatchString(s.SecretEnv):
		return notAVariable(key + ".secret_env")
	}
	return checkList(key+".command", s.Command, maxListItems, checkText)
}

func (s MCPServer) memoryProblem(key string) *problem {
	retains := func(tool string) bool { return tool != "" && strings.EqualFold(tool, s.Retain.Tool) }
	switch {
	case s.IsMemory() && s.Tools != nil:
		return problemAt(key+".tools", "the agent may only read from a memory server").withFix("remove tools, and list what it may call in read_only")
	case retains(s.Recall.Tool) || slices.ContainsFunc(s.ReadOnly, retains):
		return problemAt(key+".retain", "the tool that retains is no read").withFix("take it out of recall and read_only")
	}
	return cmp.Or(s.Recall.problem(key+".recall"), s.Retain.problem(key+".retain"))
}

func (t MemoryTool) problem(key string) *problem {
	switch _, twice := t.With[t.Argument]; {
	case t.Tool == "":
		return nil
	case t.Argument == "":
		return problemAt(key, "the tool's argument for the text is not named").withFix("add argument: NAME")
	case twice:
		return problemAt(key+".with", "Surehand fills in %.60q itself", t.Argument).withFix("remove it from with")
	case len(t.With) > maxToolParts:
		return problemAt(key+".with", "there are more than %d arguments", maxToolParts).withFix("remove some")
	}
	return cmp.Or(checkServedName(key+".tool", t.Tool), checkServedName(key+".argument", t.Argument))
}

// refuseCommands keeps a repository from running a program beside the keys.
func refuseCommands(servers []MCPServer) *problem {
	if i := slices.IndexFunc(servers, func(s MCPServer) bool { return len(s.Command) > 0 }); i >= 0 {
		return problemAt(item("mcp_servers", i)+".command", "a repository's config cannot start a program outside the sandbox").
			withFix("use url, or move the server to your own config, which works on your machine only")
	}
	return nil
}
