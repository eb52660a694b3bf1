# shellcheck shell=bash
# Sourced by with-engine. Each start_ function runs an engine at $DOCKER_HOST, keeps its files in $state, and sets $engine
# to its process. The proxy setting lets tests see that the engine's own environment stays out of the sandbox.

start_podman() {
	# Like Docker, it is to take plain HTTP from the registries that tests run on loopback.
	export CONTAINERS_REGISTRIES_CONF=$state/registries.conf
	printf '[[registry]]\nlocation = "127.0.0.1"\ninsecure = true\n' >"$CONTAINERS_REGISTRIES_CONF"
	ftp_proxy=http://engine-proxy.example.com podman system service --time=0 "$DOCKER_HOST" </dev/null &>"$state/engine.log" &
	engine=$!
	await_engine
}

start_docker() {
	export PATH=$docker/usr/bin:$docker/usr/sbin:$PATH DOCKER_BUILDKIT=0 DOCKER_CONFIG=$state/docker-config
	# Docker and containerd keep sockets at fixed paths there.
	mount -t tmpfs tmpfs /run
	# Loading the images takes a minute, so it is done once. Layers never change, so a run can share them by hard links.
	loaded=$images-${postgres_image##*/}-docker
	once "$loaded" load_images
	docker_root=$(mktemp -d "$cache/docker-root.XXXXXX")
	cp --archive --link "$loaded"/{image,overlay2} "$docker_root"
	run_dockerd "$docker_root"
}

load_images() {
	run_dockerd "$loaded"
	# shellcheck disable=SC2046
	podman save --quiet --multi-image-archive $(podman images --format '{{.Repository}}:{{.Tag}}') | docker load --quiet >&2
	docker tag localhost/golang:1.26 golang:1.26
	kill "$engine"
	wait "$engine"
}

# run_dockerd DATA_ROOT
run_dockerd() {
	echo '{}' >"$state/daemon.json"
	ftp_proxy=http://engine-proxy.example.com dockerd --config-file "$state/daemon.json" --host "$DOCKER_HOST" --data-root "$1" \
		--exec-root "$state/exec" --pidfile "$state/docker.pid" --storage-driver overlay2 \
		--exec-opt native.cgroupdriver=cgroupfs --cgroup-parent "/${state##*/}" --init-path "$docker/usr/bin/tini-static" \
		--default-ulimit nofile=1024:20000 --iptables=false --bridge=none --ip-forward=false --ip-masq=false \
		</dev/null &>"$state/engine.log" &
	engine=$!
	await_engine
}

await_engine() {
	for ((tries = 0; ; tries++)); do
		curl --silent --fail --output /dev/null --unix-socket "${DOCKER_HOST#unix://}" http://localhost/_ping && break
		((tries < 600)) || die "$ENGINE did not start: $(cat "$state/engine.log")"
		sleep 0.1
	done
}

stop_podman() {
	podman rm --all --force --time=0 >/dev/null
	podman volume rm --all --force >/dev/null
	kill "$engine"
	wait "$engine"
}

stop_docker() {
	docker ps --all --quiet | xargs --no-run-if-empty docker rm --force >/dev/null
	kill "$engine"
	wait "$engine"
	[[ ! -v docker_root ]] || remove_with_mounts "$docker_root"
	find /sys/fs/cgroup -maxdepth 2 -type d -name "${state##*/}" -exec rmdir {} +
}

remove_with_mounts() {
	findmnt --raw --noheadings --output TARGET | grep -E "^$1(/|\$)" | sort --reverse | xargs --no-run-if-empty umount --lazy
	rm -rf --one-file-system "$1"
}
