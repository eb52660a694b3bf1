# Fills the current folder with one tiny package for each client, as https://example.com would serve it.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
put() { mkdir -p "$(dirname "$1")" && printf '%s\n' "${@:2}" >"$1"; }
pack() { mkdir -p "$(dirname "$1")" && tar -czf "$1" -C "$work" "$2"; }
zip() { mkdir -p "$(dirname "$1")" && (cd "$work" && python3 -I -S -c '
import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w") as archive:
    for name in sys.argv[2:]: archive.write(name)' "$OLDPWD/$1" "${@:2}"); }
sum() { "$1sum" <"$2" | cut -d' ' -f1; }

put answer 42

put "$work/example.com/answer@v1.0.0/answer" 42
zip go/example.com/answer/@v/v1.0.0.zip example.com/answer@v1.0.0/answer
put go/example.com/answer/@v/v1.0.0.info '{"Version": "v1.0.0"}'
put go/example.com/answer/@v/v1.0.0.mod 'module example.com/answer'

put "$work/package/package.json" '{"name": "@team/answer", "version": "1.0.0"}'
put "$work/package/answer" 42
pack npm/answer.tgz package
put 'npm/@team%2fanswer' '{"name": "@team/answer", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": {"name": "@team/answer", "version": "1.0.0",' \
	"\"dist\": {\"tarball\": \"https://example.com/npm/answer.tgz\", \"shasum\": \"$(sum sha1 npm/answer.tgz)\"}}}}"

info=answer-1.0.dist-info wheel=answer-1.0-py3-none-any.whl
put "$work/answer.py" 42
put "$work/$info/METADATA" 'Metadata-Version: 2.1' 'Name: answer' 'Version: 1.0'
put "$work/$info/WHEEL" 'Wheel-Version: 1.0' 'Root-Is-Purelib: true' 'Tag: py3-none-any'
put "$work/$info/RECORD" answer.py,, $info/{METADATA,WHEEL,RECORD},,
zip python/$wheel answer.py $info/{METADATA,WHEEL,RECORD}
put python/answer/index.html "<a href=\"../$wheel#sha256=$(sum sha256 python/$wheel)\">$wheel</a>"

put "$work/answer-1.0.0/Cargo.toml" '[package]' 'name = "answer"' 'version = "1.0.0"'
put "$work/answer-1.0.0/src/lib.rs" 42
pack cargo/answer/1.0.0/download answer-1.0.0
put cargo/config.json '{"dl": "https://example.com/cargo"}'
put cargo/an/sw/answer "{\"name\": \"answer\", \"vers\": \"1.0.0\", \"deps\": [], \"features\": {}, \"cksum\": \"$(sum sha256 cargo/answer/1.0.0/download)\"}"

pom=maven/com/example/answer/1/answer-1.pom
put $pom '<project><modelVersion>4.0.0</modelVersion><groupId>com.example</groupId><artifactId>answer</artifactId><version>1</version>' \
	'<packaging>pom</packaging><name>42</name></project>'
put $pom.sha1 "$(sum sha1 $pom)"

control=('Package: answer' 'Version: 1' 'Architecture: all' 'Maintainer: test@example.com' 'Description: 42')
put "$work/deb/DEBIAN/control" "${control[@]}"
mkdir apt
dpkg-deb --build -Zgzip "$work/deb" apt/answer.deb >/dev/null
put apt/Packages "${control[@]}" 'Filename: ./answer.deb' "Size: $(wc -c <apt/answer.deb)" "SHA256: $(sum sha256 apt/answer.deb)"

# With this many commits to ask for, git compresses its request.
git init --quiet --bare --initial-branch main answer.git
git -C answer.git config uploadpack.allowFilter true
git -C answer.git config http.receivepack true
for branch in main {1..40}; do
	printf 'commit refs/heads/%s\ncommitter Test <test@example.com> 1 +0000\ndata <<END\n%s\nEND\nM 644 inline answer\ndata 3\n42\n\n' "$branch" "$branch"
done | git -C answer.git fast-import --quiet
