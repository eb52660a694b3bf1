package worker

import (
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/hashicorp/yamux"
)

// startProxy listens on loopback, passes each connection to the supervisor's network gate, and returns the
// variables that point tools at it.
func startProxy(tunnel *yamux.Session) ([]string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go forward(conn.(*net.TCPConn), tunnel)
		}
	}()
	return proxyEnv(listener.Addr().(*net.TCPAddr).Port), nil
}

func forward(conn *net.TCPConn, tunnel *yamux.Session) {
	defer conn.Close()
	stream, err := tunnel.Open()
	if err != nil {
		return
	}
	// Either copy ends when its peer hangs up, which the other end then sees.
	go func() {
		_, _ = io.Copy(stream, conn)
		stream.Close()
	}()
	_, _ = io.Copy(conn, stream)
}

func proxyEnv(port int) []string {
	address := fmt.Sprintf("http://127.0.0.1:%d", port)
	var env []string
	for name, value := range map[string]string{"http_proxy": address, "https_proxy": address, "no_proxy": "localhost,127.0.0.1,::1"} {
		env = append(env, name+"="+value, strings.ToUpper(name)+"="+value)
	}
	// Java reads properties instead, and Maven and Node need telling to look.
	return append(env, "NODE_USE_ENV_PROXY=1", fmt.Sprintf("JAVA_TOOL_OPTIONS=-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=%[1]d "+
		"-Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=%[1]d -Daether.connector.http.useSystemProperties=true", port))
}
