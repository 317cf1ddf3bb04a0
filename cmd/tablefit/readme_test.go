package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// The commands run in order, beside the shipped examples. One that should not exit with 0 says so in its comment.
func TestEveryCommandInTheReadmeRunsAsWritten(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	commands := regexp.MustCompile(`(?m)^tablefit ([^#\n]+)(?:# exits with (\d))?`)
	var script strings.Builder
	for _, block := range regexp.MustCompile("(?s)```sh\n.*?```").FindAllString(string(readme), -1) {
		for _, command := range commands.FindAllStringSubmatch(block, -1) {
			fmt.Fprintln(&script, "exits", cmp.Or(command[2], "0"), command[1])
		}
		for _, path := range regexp.MustCompile(`\b(events|examples)/\S+`).FindAllString(block, -1) {
			if _, err := os.Stat("../../" + path); err != nil {
				t.Error(err)
			}
		}
	}
	if script.Len() == 0 {
		t.Fatal("found no command")
	}
	file := filepath.Join(t.TempDir(), "readme.txtar")
	if err := os.WriteFile(file, []byte(script.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Files: []string{file},
		Setup: func(env *testscript.Env) error {
			startAWS(env)
			return os.CopyFS(filepath.Join(env.WorkDir, "examples"), os.DirFS("../../examples"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}
