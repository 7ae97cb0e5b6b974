package tosca_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/symmatch/symmatch/tosca"
)

func folder(files map[string]string) tosca.Folder {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return tosca.Folder{FS: fsys}
}

const usesLibrary = "service_template: {node_templates: {s: {type: Server}, c: {type: Client, requirements: [uses: {}]}}}"

// viaBundle resolves a template as a server would.
func viaBundle(template *tosca.Template, err error) string {
	if err != nil {
		return err.Error()
	}
	return bindingsOf(must(resolve(must(template.Bundle().Load()), nil)))
}

func TestImports(t *testing.T) {
	library := folder(map[string]string{"v1/all.yaml": v20 + "profile: my.lib:1\nimports: [../types.yaml]", "types.yaml": v20 + types, "up.yaml": v20 + "imports: [../x.yaml]"})
	loader := tosca.Loader{ImportMap: map[string]tosca.Folder{"https://example.org/": folder(nil), "https://example.org/lib": library, "named": library}, Profiles: []tosca.Folder{library}}
	for imports, want := range map[string]string{
		"'https://example.org/lib/v1/all.yaml'":    "c.uses=s",
		"{url: v1/all.yaml, repository: byURL}":    "c.uses=s",
		"{url: /v1/all.yaml, repository: named}":   "c.uses=s",
		"profile: 'my.lib:1'":                      "c.uses=s",
		"/own.yaml":                                "c.uses=s",
		"profile: other":                           "--profiles FOLDER; those given have my.lib:1",
		"'https://example.com/a/b.yaml'":           "--import-map https://example.com/a/=FOLDER",
		"'https://example.org/library/types.yaml'": "cannot read",
		"{url: up.yaml, repository: named}":        "it is outside",
	} {
		own := folder(map[string]string{"own.yaml": v20 + types, "app/t.yaml": v20 +
			"repositories: {byURL: {url: 'https://example.org/lib'}, named: 'https://example.net'}\nimports: [" + imports + "]\n" + usesLibrary})
		if got := viaBundle(loader.Load(own, "app/t.yaml")); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", imports, got, want)
		}
	}
}

func zipped(files map[string]string) []byte {
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	for name, text := range files {
		must(must(z.Create(name)).Write([]byte(text)))
	}
	return must(&out, z.Close()).Bytes()
}

// packed returns the files as a zip and as a tar.gz.
func packed(t testing.TB, files map[string]string) [][]byte {
	var tarred bytes.Buffer
	compressed := gzip.NewWriter(&tarred)
	w := tar.NewWriter(compressed)
	for name, text := range files {
		if err := w.WriteHeader(&tar.Header{Name: "./" + name, Size: int64(len(text))}); err != nil {
			t.Fatal(err)
		}
		must(w.Write([]byte(text)))
	}
	if w.Close() != nil || compressed.Close() != nil {
		t.Fatal("cannot pack the files")
	}
	return [][]byte{zipped(files), tarred.Bytes()}
}

func TestCSAR(t *testing.T) {
	app, library := v20+"imports: [/lib.yaml]\n"+usesLibrary, v20+types
	for i, c := range []struct {
		files map[string]string
		want  string
	}{
		{map[string]string{"app.yaml": app, "lib.yaml": library}, "c.uses=s"},
		{map[string]string{"shop/app.yaml": app, "shop/lib.yaml": library, "__MACOSX/x": ""}, "c.uses=s"},
		{map[string]string{"TOSCA-Metadata/TOSCA.meta": "\ufeffEntry-Definitions: d/app.yaml\r\nCSAR-Version: 1.1\r\n", "d/app.yaml": app, "lib.yaml": library}, "c.uses=s"},
		{map[string]string{"TOSCA.meta": "Entry-Definitions: a.yaml\nOther-Definitions: lib.yaml\n \"b c.yaml\"\n", "lib.yaml": library,
			"a.yaml": nodes("a: {type: Abstract, directives: [substitute]}"), "b c.yaml": substitute("in", "", "")}, "a.=in"},
		{map[string]string{"a.yaml": app, "b.yaml": app}, "needs one template"},
		{map[string]string{"a/app.yaml": app, "b/app.yaml": app}, "it has no YAML file at its top"},
		{map[string]string{"TOSCA.meta": "Entry-Definitions: ../a.yaml"}, "outside the CSAR"},
		{map[string]string{"a.yaml": v20 + "imports: [../b.yaml]"}, "it is outside the CSAR"},
		{map[string]string{"TOSCA.meta": `Entry-Definitions: d\app.yaml`, "d/app.yaml": app, "lib.yaml": library}, "c.uses=s"},
		{map[string]string{"TOSCA.meta": `Entry-Definitions: ..\a.yaml`}, "outside the CSAR"},
		{map[string]string{"a.yaml": app, "../lib.yaml": library}, "outside the archive"},
	} {
		for _, data := range packed(t, c.files) {
			files, err := tosca.OpenArchive(data)
			got := fmt.Sprint(err)
			if err == nil {
				got = viaBundle(tosca.Loader{}.LoadCSAR(tosca.Folder{FS: files}))
			}
			if !tosca.IsArchive(data) || !strings.Contains(got, c.want) {
				t.Errorf("case %d: got %s, want %s", i, got, c.want)
			}
		}
	}
}
