package furnish

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
)

const (
	// User is the ordinary user's name.
	User = "surehand"
	// firstID is the one that GitHub's runners use.
	firstID = 1001
	// The columns of /etc/passwd. The first and the third are those of /etc/group too.
	nameColumn, idColumn, homeColumn = 0, 2, 5
)

// addAccount writes the files itself, as many images have no useradd. The id is both the user's and the group's.
func addAccount(home string) (id int, err error) {
	users, _ := os.ReadFile("/etc/passwd") // edit reports what is wrong with either
	groups, _ := os.ReadFile("/etc/group")
	earlier := regexp.MustCompile("(?m)^" + User + ":.*\n?")
	id = freeID(earlier.ReplaceAllString(string(users)+"\n"+string(groups), "")) // the same again on a snapshot
	add := func(path, rest string) error {
		err := edit(path, func(old string) string { return withLine(earlier.ReplaceAllString(old, ""), User+":x:"+rest) })
		return errors.Join(err, os.Chmod(path, 0o644)) // one that Podman has made is closed
	}
	return id, errors.Join(add("/etc/passwd", fmt.Sprintf("%d:%[1]d:Surehand:%s:/bin/bash", id, home)), add("/etc/group", fmt.Sprintf("%d:", id)))
}

func freeID(table string) int {
	taken := map[string]bool{}
	for line := range strings.Lines(table) {
		if columns := strings.Split(line, ":"); len(columns) > idColumn {
			taken[columns[idColumn]] = true
		}
	}
	id := firstID
	for taken[strconv.Itoa(id)] {
		id++
	}
	return id
}

// withRootAt gives setup the user's home also in programs that ask /etc/passwd and not $HOME, as Java does.
func withRootAt(users, home string) string {
	lines := strings.Split(users, "\n")
	for i, line := range lines {
		if columns := strings.Split(line, ":"); columns[nameColumn] == "root" && len(columns) > homeColumn {
			columns[homeColumn] = home
			lines[i] = strings.Join(columns, ":")
			return strings.Join(lines, "\n")
		}
	}
	return "root:x:0:0:root:" + home + ":/bin/bash\n" + users
}

// Become makes every thread of this process the user with that id, for good.
func Become(id int) error {
	return errors.Join(syscall.Setgroups([]int{id}), syscall.Setgid(id), syscall.Setuid(id))
}
