package model

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A Folder is a tree of files. Messages show each file under dir.
type Folder struct {
	FS  fs.FS
	Dir string
}

func (f Folder) read(name string) ([]byte, error) {
	r, err := f.FS.Open(name)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(io.LimitReader(r, MaxBytes+1))
}

// A location is a path below a root that imports may not leave. The root is empty
// for the template's own folder, and otherwise a URL or a folder of profiles.
type location struct{ root, path string }

// key is the file's name in a bundle.
func (l location) key() string { return l.root + l.path }

// A source is where the files of a template come from.
type source interface {
	// read returns a file's text, and its name for messages.
	read(at location) (text []byte, label string, err error)
	// profileFiles returns the files that may declare a profile, in the order of preference.
	profileFiles() ([]location, error)
	// noteRepository says that a URL is that of a repository with this name.
	noteRepository(name, url string)
}

// Folders is the source of a template that is read for the first time.
type Folders struct {
	Own       Folder
	ImportMap map[string]Folder // by URL prefix or by the name of a repository
	Profiles  []Folder
	// isCSAR says that Own is a CSAR, which --root cannot widen.
	isCSAR bool
}

var errNotMapped = errors.New("not mapped")

// profileRoot is the root of the files in the i-th folder of profiles.
func profileRoot(i int) string { return fmt.Sprintf("profiles:%d/", i+1) }

func (s *Folders) read(at location) ([]byte, string, error) {
	in, name, ok := s.locate(at)
	if !ok {
		return nil, "", errNotMapped
	}
	text, err := in.read(name)
	return text, path.Join(in.Dir, name), err
}

func (s *Folders) locate(at location) (in Folder, name string, ok bool) {
	if at.root == "" {
		return s.Own, at.path, true
	}
	for i, f := range s.Profiles {
		if at.root == profileRoot(i) {
			return f, at.path, true
		}
	}
	// Of two prefixes of one URL, the longer sorts later.
	for _, prefix := range slices.Backward(slices.Sorted(maps.Keys(s.ImportMap))) {
		if prefix == at.key() {
			return s.ImportMap[prefix], path.Base(at.path), true
		}
		if rest, ok := strings.CutPrefix(at.key(), asRoot(prefix)); ok {
			return s.ImportMap[prefix], strings.TrimLeft(rest, "/"), true
		}
	}
	return Folder{}, "", false
}

func asRoot(url string) string { return strings.TrimSuffix(url, "/") + "/" }

func (s *Folders) noteRepository(name, url string) {
	if f, ok := s.ImportMap[name]; ok {
		s.ImportMap[url] = f
	}
}

func isYAML(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".tosca"}, strings.ToLower(path.Ext(name))) && !strings.HasPrefix(path.Base(name), ".")
}

func (s *Folders) profileFiles() ([]location, error) {
	var all []location
	for i, f := range s.Profiles {
		entries := 0
		err := fs.WalkDir(f.FS, ".", func(name string, entry fs.DirEntry, err error) error {
			entries++
			switch {
			case err != nil:
				return err
			case entries > MaxEntries:
				return errTooManyEntries
			case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
				return fs.SkipDir
			case !entry.IsDir() && isYAML(name):
				all = append(all, location{profileRoot(i), name})
			}
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Dir, err)
		}
	}
	return all, nil
}

// bundled is the source of a template that was read before: its files, by their keys.
type bundled map[string][]byte

func (b bundled) read(at location) ([]byte, string, error) {
	text, ok := b[at.key()]
	switch {
	case ok:
		return text, at.key(), nil
	case at.root != "":
		return nil, "", errNotMapped
	}
	return nil, at.key(), fs.ErrNotExist
}

func (bundled) noteRepository(_, _ string) {}

func (b bundled) profileFiles() ([]location, error) {
	var all []location
	for _, key := range slices.Sorted(maps.Keys(b)) {
		if root, name, _ := strings.Cut(key, "/"); strings.HasPrefix(root, "profiles:") {
			all = append(all, location{root + "/", name})
		}
	}
	return all, nil
}

// simpleProfiles are the names under which 2.0 imports the normative types.
var simpleProfiles = []string{"org.oasis-open.simple:2.0", "org.oasis-open.tosca.simple:2.0"}

var (
	urlRoot = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:(//[^/]*/?)?`)
	// localURL matches the start of a file: URL that names no host.
	localURL = regexp.MustCompile(`^file:(//)?(/|[^/])`)
)

func (l *loader) importOf(entry *Element, from location) imported {
	if len(entry.Fields) == 1 && entry.Get("file", "url", "profile") == nil {
		entry = entry.Fields[0].Value // older files give each import a name
	}
	var result imported
	target := entry
	if entry.IsMap() {
		if prefix := entry.Get("namespace_prefix", "namespace"); prefix != nil {
			result.prefix = prefix.AsName("a namespace") + ":"
		}
		if profile := entry.Get("profile"); profile != nil {
			result.file = l.profile(profile)
			return result
		}
		if repository := entry.Get("repository"); repository != nil {
			from = location{root: l.repositoryURL(repository)}
		}
		if target = entry.Get("file", "url"); target == nil {
			entry.Fail("this import names no file")
		}
	}
	written := localURL.ReplaceAllString(target.AsName("an import"), "$2")
	if root := urlRoot.FindString(written); root != "" {
		from, written = location{root: root}, written[len(root):]
	}
	at := location{from.root, path.Join(path.Dir(from.path), written)}
	if path.IsAbs(written) {
		at.path = path.Clean(strings.TrimLeft(written, "/"))
	}
	if !fs.ValidPath(at.path) {
		if folders, ok := l.source.(*Folders); ok && folders.isCSAR && at.root == "" {
			target.Fail("cannot import %s: it is outside the CSAR; put the file inside it", target)
		}
		target.Fail("cannot import %s: it is outside %s", target, cmp.Or(at.root, "the template's folder; to allow a wider one, give --root"))
	}
	if path.IsAbs(written) && at.root == "" && l.byKey[at.key()] == nil {
		if _, label, err := l.source.read(at); err != nil {
			target.Fail("cannot import %s: there is no %s, and elsewhere it is outside the template's folder; "+
				"a leading / means that folder, or the one given as --root", target, Plain(label))
		}
	}
	result.file = l.file(at, target.Position)
	return result
}

// repositoryURL returns the root of a repository that the importing file or the template declares.
func (l *loader) repositoryURL(name *Element) string {
	declared := cmp.Or(name.Source.Root.Get("repositories").Get(name.AsName("a repository")), l.files[0].Root.Get("repositories").Get(name.Text))
	if declared.IsMap() {
		declared = declared.Get("url")
	}
	url := name.Text + "/"
	if declared.IsScalar() {
		url = asRoot(declared.Text)
	}
	if !urlRoot.MatchString(url) {
		url = "repository://" + name.Text + "/"
	}
	l.source.noteRepository(name.Text, url)
	return url
}

// profile returns the file that declares a profile.
func (l *loader) profile(name *Element) *File {
	if slices.Contains(simpleProfiles, name.AsName("a profile")) {
		return Normative
	}
	if l.profiles == nil {
		l.findProfiles(name)
	}
	found := l.profiles[name.Text]
	if len(found) == 0 {
		others := ""
		if len(l.profiles) > 0 {
			others = "; those given have " + Plain(strings.Join(slices.Sorted(maps.Keys(l.profiles)), ", "))
		}
		name.Fail("unknown profile %s: nothing is fetched, and only %s is built in; give a folder that holds it with --profiles FOLDER%s",
			name, simpleProfiles[0], others)
	}
	if len(found) > 1 && found[0].root == found[1].root {
		l.Warnings.Add(name.Position, "both %s and %s declare the profile %s; the first is used", Plain(found[0].path), Plain(found[1].path), name)
	}
	return l.file(found[0], name.Position)
}

// profileLine finds a declaration without parsing, so that a fault elsewhere in the file is reported when it is loaded.
var profileLine = regexp.MustCompile(`(?m)^\x{feff}?["']?profile["']?[ \t]*:\s*["']?([^\s"']+)`)

// findProfiles notes the profile that each file declares.
func (l *loader) findProfiles(wanted *Element) {
	candidates, err := l.source.profileFiles()
	if err != nil {
		wanted.Fail("cannot look for the profile %s: %v", wanted, err)
	}
	l.profiles = map[string][]location{}
	total := 0
	for _, at := range candidates {
		text, _, err := l.source.read(at)
		if total += len(text); total > MaxBytes {
			wanted.FailLimit("MaxBytes", MaxBytes, "bytes in the folders of profiles")
		}
		if line := profileLine.FindSubmatch(text); err == nil && line != nil {
			l.profiles[string(line[1])] = append(l.profiles[string(line[1])], at)
		}
	}
}
