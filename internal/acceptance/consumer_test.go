package acceptance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbline/plumbline/internal/testenv"
)

const version = "v0.1.0"

// publish commits the working tree to a new repository, with a tag.
func publish(t *testing.T) string {
	git := shell{t: t, dir: t.TempDir(), env: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}}
	git.run(testenv.Program(t, "git"), "init", "--quiet")
	git.run("git", "--work-tree", root(t), "add", "--all")
	git.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "--message=release")
	git.run("git", "tag", version)
	return git.dir
}

// The consumer is a copy of the tour, which uses all six packages. Other modules
// come from this machine's module cache, so nothing leaves it.
func TestAProgramElsewhereCanDependOnTheModule(t *testing.T) {
	onlyUnderMake(t)
	asProxy := func(cache string) string {
		return "file://" + filepath.ToSlash(filepath.Join(cache, "cache", "download"))
	}
	here := shell{t: t, dir: root(t)}
	want := here.run("go", "run", "./examples/tour")
	dependencies := asProxy(strings.TrimSpace(here.run("go", "env", "GOMODCACHE")))
	common := []string{"GOSUMDB=off", "GOFLAGS=-trimpath -modcacherw -buildvcs=false", "CGO_ENABLED=0", "GIT_ALLOW_PROTOCOL=file"}

	gitCache := t.TempDir()
	fromGit := append([]string{
		"GOMODCACHE=" + gitCache, "GOPROXY=" + dependencies, "GONOPROXY=" + module,
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + publish(t) + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}, common...)
	// Fetching from git leaves the module's zip in the cache, to be served from there.
	fromZip := append([]string{"GOMODCACHE=" + t.TempDir(), "GOPROXY=" + asProxy(gitCache) + "," + dependencies, "GONOPROXY=none"}, common...)

	for _, env := range [][]string{fromGit, fromZip} {
		consumer := shell{t: t, dir: t.TempDir(), env: env}
		testenv.Must(t, os.CopyFS(consumer.dir, os.DirFS(filepath.Join(root(t), "examples", "tour"))))
		testenv.Must(t, os.Remove(filepath.Join(consumer.dir, "main_test.go")))
		testenv.WriteFile(t, consumer.dir, "go.mod", []byte("module example.com/consumer\n\ngo 1.24.0\n\nrequire "+module+" "+version+"\n"))
		consumer.run("go", "list", "-mod=mod", "-deps", ".")
		consumer.run("go", "mod", "vendor")
		if got := consumer.run("go", "run", "-mod=vendor", "."); got != want {
			t.Errorf("the vendored tour printed\n%s", got)
		}
	}
	if got := (shell{t: t, dir: t.TempDir(), env: fromZip}).run("go", "run", module+"/examples/tour@"+version); !strings.HasSuffix(got, want) {
		t.Errorf("the tour, by its import path, printed\n%s", got)
	}
}
