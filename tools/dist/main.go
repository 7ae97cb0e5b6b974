// Command dist writes a release archive for each target that it is given, such as
// linux/amd64, and their checksums. Run it from the top of the checkout.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// shipped goes in each archive, beside the programs.
var shipped = []string{"README.md", "LICENSE", "docs", "examples", "proto/symmatch/v1"}

func main() {
	out := flag.String("o", "dist", "the `folder` to write to")
	flag.Parse()
	if err := release(*out, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func release(out string, targets []string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, target := range targets {
		name, archive, err := pack(target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o644); err != nil {
			return err
		}
		fmt.Println(filepath.Join(out, name))
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}

func pack(target string) (name string, archive []byte, err error) {
	system, arch, ok := strings.Cut(target, "/")
	if !ok {
		return "", nil, errors.New("a target is a system and an architecture, such as linux/amd64")
	}
	stage, err := os.MkdirTemp("", "dist")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(stage)
	top := filepath.Join(stage, "symmatch")
	version, err := fill(top, []string{"GOOS=" + system, "GOARCH=" + arch, "CGO_ENABLED=0"})
	if err != nil {
		return "", nil, err
	}
	write, suffix := writeTar, ".tar.gz"
	if system == "windows" {
		write, suffix = writeZip, ".zip"
	}
	var b bytes.Buffer
	err = write(&b, os.DirFS(stage))
	return fmt.Sprintf("symmatch-%s-%s-%s%s", version, system, arch, suffix), b.Bytes(), err
}

// fill makes an archive's folder, and returns the version that Go stamped on the programs.
func fill(top string, env []string) (version string, err error) {
	bin := filepath.Join(top, "bin")
	if _, err := goTool(env, "build", "-buildvcs=auto", "-trimpath", "-tags=grpcnotrace", "-ldflags=-s -w", "-o", bin+"/", "./cmd/..."); err != nil {
		return "", err
	}
	for _, path := range shipped {
		if err := copyPath(filepath.Join(top, path), path); err != nil {
			return "", err
		}
	}
	if err := copyLicences(filepath.Join(top, "licenses"), env); err != nil {
		return "", err
	}
	programs, err := os.ReadDir(bin)
	if err != nil {
		return "", err
	}
	build, err := buildinfo.ReadFile(filepath.Join(bin, programs[0].Name()))
	if err != nil {
		return "", err
	}
	return strings.Trim(build.Main.Version, "()"), nil
}

// copyLicences copies those of the modules that are compiled in, as most of them require.
func copyLicences(to string, env []string) error {
	lines, err := goTool(env, "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", "./cmd/...")
	if err != nil {
		return err
	}
	modules := map[string]string{}
	for line := range strings.Lines(lines) {
		path, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		modules[path] = dir
	}
	for path, dir := range modules {
		files, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, file := range files {
			switch stem, _, _ := strings.Cut(strings.ToUpper(file.Name()), "."); stem {
			case "LICENSE", "LICENCE", "COPYING", "NOTICE":
				if err := copyPath(filepath.Join(to, path, file.Name()), filepath.Join(dir, file.Name())); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func goTool(env []string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	out, err := cmd.Output()
	return string(out), err
}

func copyPath(to, from string) error {
	if info, err := os.Stat(from); err == nil && info.IsDir() {
		return os.CopyFS(to, os.DirFS(from))
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(to), 0o755), os.WriteFile(to, data, 0o644))
}

func writeTar(w io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
}

func writeZip(w io.Writer, files fs.FS) error {
	archive := zip.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}
