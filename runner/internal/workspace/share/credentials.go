package share

import (
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/text"
)

// credentialName matches the files and folders in which tools and people keep credentials, in any letter case.
var credentialName = text.Pattern(`^(\.env(rc)?([._-].*)?|.*\.env|\.(dev\.vars|flaskenv|direnv|netrc|npmrc|yarnrc(\.yml)?|pypirc|condarc|pgpass|htpasswd|sentryclirc|git-credentials|vault.*|` +
	`ssh|gnupg|aws|azure|kube|docker|terraform|terraformrc|vercel|netlify|wrangler|serverless|bundle|idea|vscode|claude|cursor|mcp\.json|surehand)|` +
	`pip\.(conf|ini)|auth\.(json|toml)|(gradle|local|key|keystore|signing)\.properties|settings(-security)?\.xml|local\.settings\.json|(local_settings|settings_local)\.py|` +
	`\.?mise\.local\.toml|wp-config\.php|nuget\.config|database\.yml|kubeconfig.*|id_(rsa|dsa|ecdsa|ed25519).*|` +
	`(.*[._-])?(secrets?|credentials?|passwords?|tokens?|api[_-]?keys?|service[_-]?account.*)([._-].*)?\.(json|ya?ml|toml|ini|txt|conf|cfg|xml|properties|enc)|` +
	`\.?(secrets?|credentials?|passwords?|token|keys|certs)|.*\.(pem|key|p8|p12|pfx|jks|keystore|kdbx|gpg|ovpn|tfvars|tfvars\.json|tfstate|tfstate\..*))$`)

func isCredential(name string) bool { return credentialName().MatchString(strings.ToLower(name)) }

// installedCredentials are where an installation's own settings lie, below its top.
var installedCredentials = []string{"etc/npmrc", "etc/gitconfig", "conf/settings.xml", "lib/node_modules/npm/npmrc"}

// credentialsIn looks at the top of a toolchain or a cache, and at patterns. Further down, such names are a package's own.
func credentialsIn(dir string, patterns []string) (found []string) {
	entries, _ := os.ReadDir(dir) // what cannot be listed is closed to commands too
	for _, entry := range entries {
		// A package or a program may be named keys or token.
		ordinary := !strings.Contains(entry.Name(), ".") && entry.Name() != "credentials" || entry.IsDir() && entry.Name()[0] != '.'
		if entry.Name() == ".git" || !ordinary && isCredential(entry.Name()) {
			found = append(found, entry.Name())
		}
	}
	for _, pattern := range slices.Concat(installedCredentials, patterns) {
		matches, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are sound
		for _, match := range matches {
			// A whiteout's folders would take the place of a link on its way.
			if isPlain(dir, match) && !slices.ContainsFunc(found, func(outer string) bool { return within(outer, match) }) {
				found = append(found, match)
			}
		}
	}
	return found
}

// isPlain reports whether no link leads from dir to the folder of name.
func isPlain(dir, name string) bool {
	for at, letter := range name {
		if letter != '/' {
			continue
		}
		if info, err := os.Lstat(dir + "/" + name[:at]); err != nil || !info.IsDir() {
			return false
		}
	}
	return true
}
