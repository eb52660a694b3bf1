# shellcheck shell=bash disable=SC2034
# Sourced by every script here: pinned versions, and where the tools and images are kept.
set -euo pipefail

ci=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
repo=$(dirname "$ci")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/surehand-ci

conda_packages=(act=0.2.87 actionlint=1.7.12 golangci-lint=2.12.2 goreleaser=2.11.2 zizmor=1.23.1)
# The package leaves out what its proxy needs.
litellm_packages=(litellm=1.82.6 python=3.12 apscheduler=3.11.2 backoff boto3 cryptography email-validator fastapi=0.136.3 orjson pyjwt
	python-multipart uvicorn=0.48.0 uvloop websockets)
openapi_version=24.0.0
webhooks_version=7.6.1
agent_packages=(@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 opencode-ai@1.19.5)
node_packages=(nodejs=22)
mcp_packages=(@modelcontextprotocol/sdk@1.32.3)
docker_packages=(containerd docker.io tini)
python_packages=(python=3.13 pip)
python_libraries=(pg8000==1.31.5 pytest==9.2.0 setuptools==80.9.0)
java_packages=(openjdk=21 maven=3.9.16 gradle=9.3.1)
rust_packages=(rust=1.95.0)
uv_packages=(uv=0.12.21)
javascript_runners=(jest@30.5.2 mocha@12.0.3 vitest@5.1.2)

# Cached things are named after what they are made from, so a change makes new ones.
fingerprint() { sha256sum | cut -c1-12; }
tools=$cache/tools-$(echo "${conda_packages[*]}" | fingerprint)
litellm=$cache/litellm-$(echo "${litellm_packages[*]}" | fingerprint)
openapi=$cache/openapi-$openapi_version
webhooks=$cache/webhooks-$webhooks_version
agents=$cache/agents-$(echo "${agent_packages[*]}" | fingerprint)
node=$cache/node-$(echo "${node_packages[*]}" | fingerprint)
mcp=$cache/mcp-$(echo "${mcp_packages[*]}" | fingerprint)
docker=$cache/docker-$(echo "${docker_packages[*]}" | fingerprint)
runners=$cache/runners-$(echo "${python_packages[*]} ${java_packages[*]} ${rust_packages[*]}" | fingerprint)
uv=$cache/uv-$(echo "${uv_packages[*]}" | fingerprint)
wheels=$cache/wheels-$(echo "${runners##*/} ${python_libraries[*]}" | fingerprint)
javascript=$cache/javascript-$(echo "${javascript_runners[*]}" | fingerprint)
jars=$cache/jars-$(echo "${java_packages[*]}" | cat - "$ci/stand-ins/pom.xml" | fingerprint)

# The last is for a machine without Node. Debian's own is older than the MCP library's HTTP server allows.
export PATH=$tools/bin:$PATH:/usr/local/go/bin:$node/bin
# Go keeps compiled packages by their settings. With those of a release, the tests, the linters and the image share one set.
export CGO_ENABLED=0 GOFLAGS="-trimpath ${GOFLAGS:-}"
export LITELLM=$litellm/bin/litellm
export AGENTS_PATH=$agents/bin AGENT_TARBALLS=$agents-tarballs MCP_PACKAGES=$mcp/node_modules
# Real test runners that need no network: pytest, jest, vitest, mocha, cargo, mvn and gradle. A build finds JUnit 5 and
# Maven's plugins in RUNNERS_MAVEN_REPOSITORY, in the versions of stand-ins/pom.xml.
export RUNNERS_PATH=$runners/bin:$javascript/node_modules/.bin:$node/bin:$uv/bin RUNNERS_JAVA_HOME=$runners/lib/jvm
export RUNNERS_NODE_MODULES=$javascript/node_modules RUNNERS_MAVEN_REPOSITORY=$jars
export GITHUB_OPENAPI=$openapi/node_modules/@octokit/openapi/generated/api.github.com.json
export GITHUB_WEBHOOK_EXAMPLES=$webhooks/node_modules/@octokit/webhooks-examples/api.github.com/index.json

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

command -v go >/dev/null || die "go is not on PATH; install the version that go.mod names"
images=$cache/images-$({ go version && echo "${agents##*/} ${node##*/}" && cat "$ci/images" "$ci/golang.Containerfile"; } | fingerprint)
postgres_image=$cache/postgres-$(cat "$ci"/stand-ins/postgres* | fingerprint)
language_images=$cache/languages-$(echo "${node##*/} ${wheels##*/} ${jars##*/}" | cat - "$ci"/stand-ins/{languages,*.Containerfile} | fingerprint)

# once DIR COMMAND... has COMMAND fill DIR, unless an earlier or simultaneous run has.
once() {
	local dir=$1
	shift
	mkdir -p "$cache"
	(
		flock 9
		[[ -e $dir/.complete ]] && exit
		rm -rf "$dir"
		"$@" 9>&-
		touch "$dir/.complete"
	) 9>"$dir.lock"
}

# The agents' own install scripts put their native programs in place.
install_agents() {
	once "$agents" npm install --global --prefix "$agents" --no-audit --no-fund "${agent_packages[@]}"
}

# from_conda_forge PREFIX PACKAGE...
from_conda_forge() {
	command -v micromamba >/dev/null ||
		die "micromamba is not on PATH; install it, as it fetches ${*:2} from conda-forge"
	micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

# configure_podman STATE STORE [READ_ONLY_STORE...] keeps podman away from the machine's own containers and images.
configure_podman() {
	export CONTAINERS_CONF=$1/containers.conf CONTAINERS_STORAGE_CONF=$1/storage.conf
	cat >"$CONTAINERS_STORAGE_CONF" <<-END
		[storage]
		driver = "overlay"
		runroot = "$1/run"
		graphroot = "$2"
		[storage.options]
		additionalimagestores = [$(for store in "${@:3}"; do printf '"%s",' "$store"; done)]
	END
	# crun refuses hybrid cgroups, and podman's default limits can exceed the machine's.
	cat >"$CONTAINERS_CONF" <<-END
		[engine]
		runtime = "runc"
		cgroup_manager = "cgroupfs"
		events_logger = "file"
		tmp_dir = "$1/libpod"
		[network]
		network_config_dir = "$1/networks"
		[containers]
		default_ulimits = ["nofile=1024:20000", "nproc=4096:4096"]
		netns = "host"
	END
}
