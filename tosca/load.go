package tosca

import (
	"io/fs"

	"github.com/symmatch/symmatch/tosca/internal/model"
)

// Load reads the template called name, and its imports, from fsys and nowhere
// else. Messages show each file under dir, which may be empty. To keep symbolic
// links from leading out of a folder, use the FS of an [os.Root].
//
// A fault in a file is returned as an [*Error].
func Load(fsys fs.FS, dir, name string) (*Template, error) {
	return Loader{}.Load(Folder{fsys, dir}, name)
}

// A Folder is a tree of files.
type Folder struct {
	FS fs.FS
	// Dir is what messages show each file under. It may be empty.
	Dir string
}

// A Loader reads templates that import by URL, from a repository or by profile. Nothing is fetched.
type Loader struct {
	// ImportMap has the folder that stands for each URL prefix, or for a repository
	// by its name. The longest prefix wins.
	ImportMap map[string]Folder
	// Profiles are searched in order, at any depth, for the file that declares a profile.
	Profiles []Folder
}

// Load reads the template called name in a folder. A fault in a file is returned as an [*Error].
func (l Loader) Load(in Folder, name string) (*Template, error) {
	return load(func() *model.Template { return model.Load(l.source(in), name) })
}

// LoadCSAR reads the template of a CSAR: the Entry-Definitions of its TOSCA.meta, or else
// the one template at its top. For a CSAR that is packed, see [OpenArchive].
func (l Loader) LoadCSAR(csar Folder) (*Template, error) {
	return load(func() *model.Template { return model.LoadCSAR(l.source(csar)) })
}

func (l Loader) source(own Folder) *model.Folders {
	s := &model.Folders{Own: model.Folder(own), ImportMap: map[string]model.Folder{}}
	for prefix, f := range l.ImportMap {
		s.ImportMap[prefix] = model.Folder(f)
	}
	for _, f := range l.Profiles {
		s.Profiles = append(s.Profiles, model.Folder(f))
	}
	return s
}

// IsArchive reports whether data starts as a zip, a tar or a tar.gz does.
func IsArchive(data []byte) bool { return model.IsArchive(data) }

// OpenArchive returns the files of a zip, a tar or a tar.gz, which stay in memory.
// It refuses an archive with a path that leads out of it, and follows no links.
func OpenArchive(data []byte) (fs.FS, error) { return model.OpenArchive(data) }

// A Bundle is the text of a template and of all that it imports, to be stored or
// sent elsewhere and loaded again.
type Bundle struct {
	Main string // the key of the template itself
	// Files are keyed by slash-separated path. One that was imported by URL has that
	// as its key, and the key of one from a folder of profiles starts with "profiles:".
	Files map[string][]byte
}

// Load reads the template in the bundle.
func (b Bundle) Load() (*Template, error) {
	return load(func() *model.Template { return model.LoadBundle(b.Files, b.Main) })
}

func load(read func() *model.Template) (t *Template, err error) {
	err = try(func() { t = &Template{read()} })
	return t, err
}
