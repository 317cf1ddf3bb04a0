package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tablefit/internal/output/render"
	"tablefit/internal/output/terminal"
)

// standardStream is the path that means standard input or output.
const standardStream = "-"

var formatByExtension = map[string]render.Format{
	".json": render.JSON, ".md": render.Markdown, ".html": render.HTML, ".htm": render.HTML, ".csv": render.CSV,
}

// outputFlags say where a command's result goes, and in which format.
type outputFlags struct {
	group   flagGroup
	formats []render.Format
	format  render.Format
	path    string
}

func addOutput(command *cobra.Command, formats ...render.Format) *outputFlags {
	f := &outputFlags{group: flagGroup{command, "Output"}, formats: formats, format: render.Text}
	addChoice(f.group, &f.format, "format", "the result's format", formats...)
	f.group.text(&f.path, "output", "FILE",
		"write the result to a file, whose extension sets the format unless --format does")
	return f
}

func (f *outputFlags) formatChosen() bool {
	return f.group.command.Flags().Changed("format")
}

// output is where a result goes.
type output struct {
	format render.Format
	screen terminal.Screen
	to     io.Writer
}

// open refuses to overwrite any of the other files that the command uses.
func (f *outputFlags) open(a *app, otherFiles ...string) (output, error) {
	if f.path == "" || f.path == standardStream {
		return output{format: f.format, screen: terminal.Detect(a.stdout, a.getenv), to: a.stdout}, nil
	}
	// The AWS CLI's --output takes a format, and fingers remember it.
	if word := strings.ToLower(f.path); word == "table" || word == "yaml" ||
		slices.Contains(render.Formats, render.Format(word)) {
		return output{}, usagef("--output takes a file, and --format a format; for a file named %[1]s, write ./%[1]s",
			f.path)
	}
	if err := checkNotAmong("--output", f.path, otherFiles); err != nil {
		return output{}, err
	}
	format := formatByExtension[strings.ToLower(filepath.Ext(f.path))]
	if f.formatChosen() || !slices.Contains(f.formats, format) {
		format = f.format
	}
	draft, err := a.drafts.start(f.path)
	if err != nil {
		return output{}, err
	}
	return output{format: format, to: draft}, nil
}

func checkNotAmong(flag, path string, others []string) error {
	if slices.ContainsFunc(others, func(other string) bool { return other != "" && sameFile(path, other) }) {
		return usagef("%s would overwrite %s, which this command also uses: give another name", flag, path)
	}
	return nil
}

func (o output) write(draw func(io.Writer) error) error {
	buffered := bufio.NewWriter(o.to)
	drawErr := draw(buffered)
	// Flush repeats the error of any write that failed.
	err := cmp.Or(cannotWrite("the result", buffered.Flush()), drawErr)
	if file, isDraft := o.to.(*draft); isDraft && err == nil {
		return file.commit()
	}
	return err
}

// writeDocument writes a result that has a text form and is its own JSON form.
func (o output) writeDocument(document interface{ WriteText(io.Writer) error }) error {
	if o.format == render.Text {
		return o.write(document.WriteText)
	}
	return o.write(func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(document)
	})
}
