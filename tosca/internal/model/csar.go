package model

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

var zipMagic, gzipMagic = []byte("PK"), []byte{0x1f, 0x8b}

// IsArchive reports whether data starts as a zip, a tar or a gzip file does.
func IsArchive(data []byte) bool {
	const tarMagicAt = 257
	return len(data) > 2 && bytes.HasPrefix(data, zipMagic) && data[2] < '\t' || bytes.HasPrefix(data, gzipMagic) ||
		len(data) > tarMagicAt && (bytes.HasPrefix(data[tarMagicAt:], []byte("ustar\x00")) || bytes.HasPrefix(data[tarMagicAt:], []byte("ustar  \x00")))
}

// OpenArchive returns the files of a zip, a tar or a tar.gz, which stay in memory.
func OpenArchive(data []byte) (fs.FS, error) {
	if !bytes.HasPrefix(data, zipMagic) {
		var err error
		if data, err = tarToZip(data); err != nil {
			return nil, err
		}
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	if len(archive.File) > MaxEntries {
		return nil, errTooManyEntries
	}
	for _, f := range archive.File {
		if !fs.ValidPath(path.Clean(strings.ReplaceAll(f.Name, `\`, "/"))) {
			return nil, fmt.Errorf("the entry %q is outside the archive", f.Name)
		}
	}
	return archive, nil
}

var errTooManyEntries = fmt.Errorf("more than %d entries (limit MaxEntries)", MaxEntries)

// tarToZip repacks the regular files of a tar, since only a zip can be opened as an [fs.FS].
func tarToZip(data []byte) ([]byte, error) {
	var in io.Reader = bytes.NewReader(data)
	if bytes.HasPrefix(data, gzipMagic) {
		var err error
		if in, err = gzip.NewReader(in); err != nil {
			return nil, err
		}
	}
	var out bytes.Buffer
	from, to, room := tar.NewReader(in), zip.NewWriter(&out), int64(MaxBytes)
	for range MaxEntries + 1 {
		header, err := from.Next()
		if errors.Is(err, io.EOF) {
			err = to.Close()
			return out.Bytes(), err
		}
		if err != nil {
			return nil, err
		}
		if room -= header.Size; room < 0 {
			return nil, fmt.Errorf("more than %d bytes when unpacked (limit MaxBytes)", MaxBytes)
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		w, err := to.CreateHeader(&zip.FileHeader{Name: header.Name, Method: zip.Store})
		if err != nil {
			return nil, err
		}
		if _, err := io.CopyN(w, from, header.Size); err != nil {
			return nil, err
		}
	}
	return nil, errTooManyEntries
}

// metaFiles are the places of TOSCA.meta: that of 2.0, and that of every version.
var metaFiles = []string{"TOSCA.meta", "TOSCA-Metadata/TOSCA.meta"}

// A meta is a TOSCA.meta file.
type meta struct {
	at   Position
	name string
	text []byte
}

// readMeta returns nil if there is no TOSCA.meta.
func readMeta(s source) *meta {
	for _, name := range metaFiles {
		if text, label, err := s.read(location{path: name}); err == nil {
			return &meta{Position{label, 1, 1}, name, text}
		}
	}
	return nil
}

var (
	// A line that starts with a space continues the one before.
	metaEntry = regexp.MustCompile(`(?m)^\W*?([\w-]+)[ \t]*:(.*(?:\n[ \t].*)*)`)
	metaPath  = regexp.MustCompile(`"([^"]*)"|\S+`)
)

func (m *meta) get(key string) string {
	for _, entry := range metaEntry.FindAllSubmatch(m.text, -1) {
		if strings.EqualFold(string(entry[1]), key) {
			return strings.TrimSpace(string(entry[2]))
		}
	}
	return ""
}

func (m *meta) path(written string) string {
	// A zip that was made on Windows may have backslashes, which are read as slashes there too.
	name := path.Clean(strings.TrimLeft(strings.ReplaceAll(strings.Trim(written, `"`), `\`, "/"), "/"))
	if !fs.ValidPath(name) {
		m.at.Fail("%s is outside the CSAR", Plain(written))
	}
	return name
}

// LoadCSAR reads the entry template of a CSAR, with the substituting templates that it lists.
func LoadCSAR(s *Folders) *Template {
	s.Own, s.isCSAR = unwrapped(s.Own), true
	s.Profiles = append(s.Profiles, s.Own)
	m := readMeta(s)
	if m == nil {
		return Load(s, soleTemplate(s.Own))
	}
	entry := m.get("Entry-Definitions")
	if entry == "" {
		m.at.Fail("there is no Entry-Definitions line to name the template")
	}
	t := Load(s, m.path(entry))
	t.loadOthers(s, m)
	return t
}

// loadOthers reads the Other-Definitions, and adds them to the template's bundle.
func (t *Template) loadOthers(s source, m *meta) {
	files, size := len(t.files), t.size
	for _, written := range metaPath.FindAllString(m.get("Other-Definitions"), -1) {
		other := Load(s, m.path(written))
		files, size = files+len(other.files), size+other.size
		if files > MaxFiles {
			m.at.FailLimit("MaxFiles", MaxFiles, "files are imported")
		}
		if size > MaxBytes {
			m.at.FailLimit("MaxBytes", MaxBytes, "bytes in the templates and their imports")
		}
		if other.Substitutes() {
			t.Others = append(t.Others, other)
		}
		t.Texts[m.name] = m.text
		for key, text := range other.Texts {
			t.Texts[key] = text
		}
	}
}

// visibleEntries leaves out what file managers add to a folder.
func visibleEntries(f Folder) []fs.DirEntry {
	entries, err := fs.ReadDir(f.FS, ".")
	if err != nil {
		Position{f.Dir, 1, 1}.Fail("cannot read the CSAR: %v", err)
	}
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") || e.Name() == "__MACOSX" })
}

// unwrapped returns the folder inside, if the CSAR was packed as one folder.
func unwrapped(f Folder) Folder {
	if entries := visibleEntries(f); len(entries) == 1 && entries[0].IsDir() && entries[0].Name() != "TOSCA-Metadata" {
		if inside, err := fs.Sub(f.FS, entries[0].Name()); err == nil {
			return Folder{inside, path.Join(f.Dir, entries[0].Name())}
		}
	}
	return f
}

var topologyKey = regexp.MustCompile(`(?m)^\W*(topology|service)_template\W*:`)

// soleTemplate returns the only YAML file at the top of a CSAR, or else the only one there with a topology.
func soleTemplate(f Folder) string {
	var all, templates []string
	for _, entry := range visibleEntries(f) {
		if entry.IsDir() || !isYAML(entry.Name()) {
			continue
		}
		if all = append(all, entry.Name()); len(all) > MaxFiles {
			Position{f.Dir, 1, 1}.FailLimit("MaxFiles", MaxFiles, "YAML files are at the top of the CSAR")
		}
		if len(templates) > 1 {
			continue
		}
		if text, err := f.read(entry.Name()); err != nil || len(text) > MaxBytes {
			return entry.Name() // loading it says what is wrong
		} else if topologyKey.Match(text) {
			templates = append(templates, entry.Name())
		}
	}
	switch {
	case len(all) == 0:
		Position{f.Dir, 1, 1}.Fail("a CSAR needs one template at its top, or a TOSCA.meta with Entry-Definitions; it has no YAML file at its top")
	case len(all) == 1:
		return all[0]
	case len(templates) == 1:
		return templates[0]
	}
	Position{f.Dir, 1, 1}.Fail("a CSAR needs one template at its top, or a TOSCA.meta with Entry-Definitions; the YAML files at its top are [%s]",
		Plain(strings.Join(all, ", ")))
	return ""
}
