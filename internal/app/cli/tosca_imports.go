package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/symmatch/symmatch/tosca"
)

// openFolders are folders that no symbolic link leads out of.
type openFolders []*os.Root

func (o *openFolders) open(dir string) (tosca.Folder, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return tosca.Folder{}, err
	}
	*o = append(*o, root)
	return tosca.Folder{FS: root.FS(), Dir: filepath.ToSlash(dir)}, nil
}

func (o *openFolders) close() {
	for _, root := range *o {
		root.Close()
	}
}

// loader opens the folders of --import-map and --profiles.
func (f *toscaFlags) loader(folders *openFolders) (tosca.Loader, error) {
	loader := tosca.Loader{ImportMap: map[string]tosca.Folder{}}
	for _, given := range *f.importMap {
		prefix, dir, ok := strings.Cut(given, "=")
		if !ok || prefix == "" || dir == "" {
			return loader, usageError(f.cmd, fmt.Errorf("write --import-map as prefix=folder, not %q", given))
		}
		var err error
		if loader.ImportMap[prefix], err = folders.open(dir); err != nil {
			return loader, fmt.Errorf("--import-map: %w", err)
		}
	}
	for _, dir := range *f.profiles {
		folder, err := folders.open(dir)
		if err != nil {
			return loader, fmt.Errorf("--profiles: %w", err)
		}
		loader.Profiles = append(loader.Profiles, folder)
	}
	return loader, nil
}
