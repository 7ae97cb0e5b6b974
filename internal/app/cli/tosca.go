package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/symmatch/symmatch/classad"
	"github.com/symmatch/symmatch/classad/adfile"
	"github.com/symmatch/symmatch/internal/app/cli/backend"
	"github.com/symmatch/symmatch/internal/app/cli/input"
	"github.com/symmatch/symmatch/matchmaker"
	"github.com/symmatch/symmatch/tosca"
)

// toscaFlags are the flags of a command that reads TOSCA files.
type toscaFlags struct {
	cmd                 *cobra.Command
	files               *input.Loader
	inventories, inputs *[]string
	importMap, profiles *[]string
	root                *string
}

func addToscaFlags(cmd *cobra.Command, files *input.Loader) *toscaFlags {
	root := cmd.Flags().String("root", "", "`folder` that TOSCA imports must stay in (default: that of the importing template)")
	cmd.Flags().BoolVar(&files.Strict, "strict", false, "make every warning about a TOSCA file an error")
	return &toscaFlags{
		cmd: cmd, files: files, root: root,
		importMap: cmd.Flags().StringArray("import-map", nil, "read TOSCA imports under a URL, or from a repository, in a folder, as `prefix=folder`"),
		profiles:  cmd.Flags().StringArray("profiles", nil, "look for the TOSCA profiles that are imported in this `folder`"),
	}
}

func (f *toscaFlags) withInventory() *toscaFlags {
	f.inventories = addFilesFlag(f.cmd, "inventory", "TOSCA providers, or a substituting template, in a file or a CSAR")
	return f
}

func (f *toscaFlags) withInputs() *toscaFlags {
	f.inputs = f.cmd.Flags().StringArray("input", nil, "give an input of the template, as `name=value`")
	return f
}

func (f *toscaFlags) inputValues() (map[string]string, error) {
	values := map[string]string{}
	for _, given := range *f.inputs {
		name, value, ok := strings.Cut(given, "=")
		if !ok {
			return nil, usageError(f.cmd, fmt.Errorf("write --input as name=value, not %q", given))
		}
		values[name] = value
	}
	return values, nil
}

// read returns a file's text, and the name to use in messages. The text is
// cut just past the limit on templates, so that reading a larger one fails. A folder has none.
func (f *toscaFlags) read(file string) ([]byte, string, error) {
	if isFolder(file) {
		return nil, file, nil
	}
	r, name, err := f.files.Open(file)
	if err != nil {
		return nil, "", err
	}
	defer r.Close()
	text, err := io.ReadAll(io.LimitReader(r, tosca.MaxBytes+1))
	if err == nil && len(text) > tosca.MaxBytes {
		err = fmt.Errorf("more than %d bytes (limit MaxBytes)", tosca.MaxBytes)
	}
	if err != nil {
		return nil, "", &classad.SyntaxError{File: name, Line: 1, Column: 1, Err: err}
	}
	return text, name, nil
}

func isFolder(file string) bool {
	info, err := os.Stat(file)
	return file != "-" && err == nil && info.IsDir()
}

var (
	archiveName = regexp.MustCompile(`(?i)\.(csar|zip|tar|tgz|tar\.gz)$`)
	yamlName    = regexp.MustCompile(`(?i)\.(ya?ml|tosca)(\.gz)?$`)
	versionKey  = regexp.MustCompile(`(?m)^\W*tosca_definitions_version\W*:`)
)

func isTosca(name string, text []byte) bool {
	return yamlName.MatchString(name) || versionKey.Match(text) || isFolder(name) || isArchive(name, text)
}

func isArchive(name string, text []byte) bool {
	return tosca.IsArchive(text) || archiveName.MatchString(name) && !versionKey.Match(text)
}

// template loads a CSAR, or a TOSCA file whose text has been read. The file's own imports come from its folder, or from --root.
func (f *toscaFlags) template(file, name string, text []byte) (*tosca.Template, error) {
	var folders openFolders
	defer folders.close()
	loader, err := f.loader(&folders)
	if err != nil {
		return nil, err
	}
	if isFolder(file) {
		csar, err := folders.open(file)
		if err != nil {
			return nil, err
		}
		return loader.LoadCSAR(csar)
	}
	if isArchive(name, text) {
		files, err := tosca.OpenArchive(text)
		if err != nil {
			return nil, fmt.Errorf("%s: cannot read it as a zip or a tar.gz: %w", name, err)
		}
		return loader.LoadCSAR(tosca.Folder{FS: files, Dir: filepath.ToSlash(name)})
	}
	dir := cmp.Or(*f.root, filepath.Dir(name))
	main := filepath.Base(name)
	if *f.root != "" && file != "-" {
		if main, err = within(dir, name); err != nil {
			return nil, err
		}
	}
	own, err := folders.open(dir)
	if err != nil {
		return nil, err
	}
	own.FS = withFile{own.FS, main, text}
	return loader.Load(own, main)
}

// within returns a file's path from a folder that holds it.
func within(dir, file string) (string, error) {
	absDir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	absFile, err := filepath.Abs(file)
	if err != nil {
		return "", err
	}
	path, err := filepath.Rel(absDir, absFile)
	if err != nil || !filepath.IsLocal(path) {
		return "", fmt.Errorf("%s is not inside the --root %s", file, dir)
	}
	return filepath.ToSlash(path), nil
}

// withFile is a file system in which one file has been read already, perhaps from a pipe.
type withFile struct {
	fs.FS
	name string
	text []byte
}

func (w withFile) Open(name string) (fs.File, error) {
	if name == w.name {
		return textFile{bytes.NewReader(w.text)}, nil
	}
	return w.FS.Open(name)
}

type textFile struct{ io.Reader }

func (textFile) Stat() (fs.FileInfo, error) { return nil, fs.ErrInvalid }
func (textFile) Close() error               { return nil }

// inventory reads the --inventory files: the ads of their providers, and the substituting templates.
func (f *toscaFlags) inventory() (backend.Inventory, error) {
	var inventory backend.Inventory
	fileOf := map[string]string{}
	for _, file := range *f.inventories {
		text, name, err := f.read(file)
		if err != nil {
			return inventory, err
		}
		template, err := f.template(file, name, text)
		if err != nil && !isTosca(name, text) {
			err = fmt.Errorf("%w\n--inventory takes TOSCA; give ads with --resources", err)
		}
		if err != nil {
			return inventory, err
		}
		substitutes := template.OtherDefinitions()
		if template.Substitutes() {
			substitutes = append(substitutes, template)
		}
		for _, s := range substitutes {
			if err := f.files.WarnOfTemplate(s.Warnings()); err != nil {
				return inventory, err
			}
		}
		inventory.Substitutes = append(inventory.Substitutes, substitutes...)
		if template.Substitutes() {
			continue
		}
		ads, warnings, err := template.Providers()
		if err != nil {
			return inventory, err
		}
		if err := f.files.WarnOfTemplate(warnings); err != nil {
			return inventory, err
		}
		for _, ad := range ads {
			provider := matchmaker.NameOf(ad)
			if first, again := fileOf[provider]; again {
				return inventory, fmt.Errorf("%s and %s both have a provider named %q", first, name, provider)
			}
			fileOf[provider] = name
		}
		inventory.Providers = append(inventory.Providers, ads...)
	}
	return inventory, nil
}

// inventoryAds returns the providers and the substituting templates of --inventory, as resources.
func (f *toscaFlags) inventoryAds() ([]input.Ad, error) {
	inventory, err := f.inventory()
	if err != nil {
		return nil, err
	}
	all := inventory.Providers
	for _, template := range inventory.Substitutes {
		// Some faults show only in compiling. Without an outer node, an error there proves nothing.
		if topology, err := template.Compile(tosca.Options{}); err == nil {
			if err := f.files.WarnOfTemplate(topology.Warnings); err != nil {
				return nil, err
			}
		}
		all = append(all, template.Ad())
	}
	var ads []input.Ad
	named := map[string]*classad.Ad{}
	for _, ad := range all {
		name := matchmaker.NameOf(ad)
		if first := named[name]; first != nil && !first.Equal(ad) {
			return nil, fmt.Errorf("a substituting template and another template or provider are both named %q", name)
		} else if first == nil {
			named[name], ads = ad, append(ads, input.Ad{Entry: adfile.Entry{Ad: ad}, Name: name})
		}
	}
	return ads, nil
}
