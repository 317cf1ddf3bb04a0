package stack

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"tablefit/internal/source/iac"
)

// maxNested stops templates that nest each other.
const maxNested = 500

// NameParameter gives a stack's name without asking AWS for the stack.
const NameParameter = "AWS::StackName"

// PseudoParameters are those of CloudFormation's own that the owner can give.
var PseudoParameters = []string{NameParameter, "AWS::Region", "AWS::AccountId"}

// Template is one template, with what the owner says of it.
type Template struct {
	iac.File
	// Stack is the deployed stack's name. Base is the template as it was, or the zero File.
	Stack string
	Base  iac.File
	// Moved means that the base had another path.
	Moved bool
}

// Comparer works out what templates change, from as much as can be learnt of their stacks.
type Comparer struct {
	// AWS is used only with Live, or for a template that has a Stack and no Base.
	AWS  aws.Config
	Live bool
	// Parameters outrank those of a deployed stack.
	Parameters map[string]string
	// BaseParameters are those before the change. Assumed means that some are new ones, for want of their own.
	BaseParameters map[string]string
	Assumed        bool
	// Saved gives a snapshot's tables. It may be nil.
	Saved func() Fleet

	// Notes are for the reader of the check.
	Notes []string
	// Nested are the files that were read as nested stacks, and Names the parameters and imports of all that were read.
	Nested, Names []string

	listed map[string]Fleet
}

// Tables are those of a template and its nested stacks that may change, and those that they remove.
func (c *Comparer) Tables(ctx context.Context, template Template, options iac.Options) ([]iac.Table, error) {
	var warnings []iac.Table
	warn := func(sentence string) {
		warnings = []iac.Table{{File: template.Name, Address: template.Name, Action: iac.Update, Warning: sentence}}
	}
	switch {
	case len(template.Base.Tables)+len(template.Base.Nested) > 0 && relocates(template.Base.Name, template.Name):
		return doubt(template.File, NameOf(template.Name), "The stack gets another name, account or region. "+
			"That makes a new stack, with empty tables, and leaves the old one."), nil
	case template.Moved && NameOf(template.Name) == "" && slices.ContainsFunc(template.Base.Tables, isNameless):
		warn("It is taken to be " + template.Base.Name + " under a new name. If it is another stack, check each alone.")
	case template.Base.Kind == "" || len(template.Base.LogicalIDs) > 0:
	// A base can lack a template because it was never built, or is the wrong folder.
	case c.exists(ctx, template, options):
		template.Base = iac.File{}
		warn("The base lacks it, but its stack or one of its tables exists, so it is compared with that stack. " +
			"If it is a new stack, AWS would refuse to create that table again.")
	default:
		c.Notes = append(c.Notes, template.Name+" is taken to be new, since the base lacks it.")
	}
	if template.Base.Kind != "" && len(c.Parameters)+len(c.BaseParameters) == 0 {
		// Most changes leave every table alone, which the two files show by themselves.
		files := Comparer{}
		if tables, err := files.tables(ctx, template, options); err != nil || len(tables) == 0 {
			c.Nested, c.Notes = append(c.Nested, files.Nested...), append(c.Notes, files.Notes...)
			return warnings, err
		}
	}
	tables, err := c.tables(ctx, template, options)
	return append(tables, warnings...), err
}

func (c *Comparer) tables(ctx context.Context, template Template, options iac.Options) ([]iac.Table, error) {
	options = withManifest(template.Name, options)
	if options.Parameters = c.Parameters; template.Base.Kind != "" {
		options.Parameters = c.BaseParameters
	}
	stack, err := c.find(ctx, template, c.withPlace(options))
	if err != nil {
		return nil, err
	}
	proposed := stack.Options
	if proposed.Parameters = map[string]string{}; stack.deployed {
		maps.Copy(proposed.Parameters, stack.Options.Parameters)
	}
	maps.Copy(proposed.Parameters, c.Parameters)
	file, err := template.With(proposed)
	if err != nil {
		return nil, err
	}
	if stack.deployed && len(file.Imports)+len(stack.Template.Imports) > 0 {
		proposed.Exports = c.exports(ctx, proposed.Region)
		stack.Options.Exports = proposed.Exports
		if file, err = file.With(proposed); err != nil {
			return nil, err
		}
		if stack.Template, err = stack.Template.With(stack.Options); err != nil {
			return nil, err
		}
	}
	if template.Base.Kind != "" {
		earlier, assumed := stack.Options, !stack.deployed && c.Assumed
		if assumed {
			earlier.Existing = stack.existing
		}
		if stack.Template, err = template.Base.With(earlier); err != nil {
			return nil, err
		}
		stack.fromBase, stack.Template.Assumed = true, assumed
	}
	return c.compare(ctx, file, stack)
}

// Empty is a template that declares nothing, as that of a stack before it is added or after it is removed.
func Empty(name string) iac.File {
	file, _ := iac.Read(name, strings.NewReader("Resources: {}"), iac.Options{}) // That text is valid.
	return file
}

func (c *Comparer) compare(ctx context.Context, file iac.File, stack Stack) ([]iac.Table, error) {
	c.Names = slices.Concat(c.Names, file.Parameters, file.Imports, stack.Template.Parameters)
	tables := file.Over(stack.Template)
	if stack.Template.Kind != iac.Template {
		c.sortOutNew(ctx, tables, stack)
	}
	if stack.Template.Kind == "" {
		tables = append(tables, c.mayRemove(ctx, file, stack.Options)...)
	}
	var logicalIDs []string
	for _, nested := range slices.Concat(file.Nested, stack.Template.Nested) {
		logicalIDs = append(logicalIDs, nested.LogicalID)
	}
	for _, logicalID := range slices.Compact(slices.Sorted(slices.Values(logicalIDs))) {
		now, was := nestedIn(file, logicalID), nestedIn(stack.Template, logicalID)
		gone, wasAbsent := now.LogicalID == "" || now.Absent, was.LogicalID == "" || was.Absent
		if gone && (was.Retained || was.LogicalID == "") {
			continue
		}
		if now.Path == "" && now.SameAs(was) {
			// What is at an address changes when a file of that name is published again.
			now.Path, was.Path = published(file, now), published(stack.Template, was)
			if now.Path == "" || stack.fromBase && SameFile(localPath(file, now), localPath(stack.Template, was)) ||
				stack.fromBase && was.Path == "" {
				c.Notes = append(c.Notes, "The nested stack "+logicalID+" has the same address and parameters as before.")
				continue
			}
		}
		if gone && !wasAbsent {
			now = iac.Nested{}
		}
		inner, err := c.compareNested(ctx, file, now, was, stack)
		if err != nil {
			return nil, err
		}
		if gone && wasAbsent && len(inner) > 0 {
			inner = doubt(file, logicalID, "The nested stack "+logicalID+" changes, but the default "+
				strings.Join(was.Defaults, ", ")+" leaves it out. Give the deployed values with --parameter.")
		}
		tables = append(tables, inner...)
	}
	return tables, nil
}

// nestedIn is the zero Nested if the template has none of that name.
func nestedIn(file iac.File, logicalID string) iac.Nested {
	if at := slices.IndexFunc(file.Nested, func(n iac.Nested) bool { return n.LogicalID == logicalID }); at >= 0 {
		return file.Nested[at]
	}
	return iac.Nested{}
}

// localPath is empty unless the template of a nested stack is a file that is there.
func localPath(parent iac.File, nested iac.Nested) string {
	if path := filepath.Join(filepath.Dir(parent.Name), nested.Path); isFile(path) {
		return path
	}
	return ""
}

// published is the path of the file that a nested stack's address ends with, from its parent's folder, or else empty.
func published(parent iac.File, nested iac.Nested) string {
	for ending, more := nested.Ending, true; more; _, ending, more = strings.Cut(ending, "/") {
		path := filepath.Join(filepath.Dir(parent.Name), ending)
		if filepath.IsLocal(ending) && isFile(path) && !SameFile(path, parent.Name) {
			return ending
		}
	}
	return ""
}

// compareNested takes the zero Nested for a stack that is added or removed.
func (c *Comparer) compareNested(
	ctx context.Context, parent iac.File, now, was iac.Nested, outer Stack,
) ([]iac.Table, error) {
	logicalID, path := max(now.LogicalID, was.LogicalID), localPath(parent, now)
	options := iac.Options{
		Region: outer.Options.Region, Account: outer.Options.Account, Now: outer.Options.Now,
		Exports: outer.Options.Exports,
	}
	file, base := Empty(parent.Name), iac.File{}
	var err error
	if path != "" {
		if c.Nested = append(c.Nested, path); len(c.Nested) > maxNested {
			return nil, fmt.Errorf("%s nests more than %d stacks", parent.Name, maxNested)
		}
		if file, err = iac.ReadFile(path, now.Pass(options, was)); err != nil {
			return nil, err
		}
	}
	// A base that was saved beside the new template leads to the same nested file, which is then no base.
	switch basePath := localPath(outer.Template, was); {
	case outer.Template.Kind == iac.Template && was.LogicalID == "":
		base = Empty(parent.Name)
	case outer.fromBase && basePath != "" && !SameFile(basePath, path):
		if c.Nested = append(c.Nested, basePath); len(c.Nested) > 2*maxNested {
			return nil, fmt.Errorf("%s nests more than %d stacks", outer.Template.Name, maxNested)
		}
		if base, err = iac.ReadFile(basePath, was.Pass(options, was)); err != nil {
			return nil, err
		}
	}
	stack, err := c.findNested(ctx, Template{File: file, Base: base}, logicalID, options, outer)
	if err != nil {
		return nil, fmt.Errorf("cannot read the nested stack %s: %w", logicalID, err)
	}
	if base.Kind != "" {
		if stack.Template, err = base.With(was.Pass(stack.Options, was)); err != nil {
			return nil, err
		}
		stack.fromBase, stack.Template.Assumed = true, outer.Template.Assumed
	}
	switch before := stack.Template; {
	case now.LogicalID == "" && before.Kind != iac.Template:
		return doubt(parent, logicalID, "The nested stack "+logicalID+" is removed, with any tables that it has. "+
			"Give --base a folder that holds its template, or add --stack."), nil
	case now.LogicalID != "" && path == "" && stack.deployed && len(before.Tables)+len(before.Nested) == 0:
		c.Notes = append(c.Notes, "The template of the nested stack "+logicalID+" is not a local file, "+
			"so tables that it adds are not priced.")
		return nil, nil
	case now.LogicalID != "" && path == "":
		return doubt(parent, logicalID, "The template of the nested stack "+logicalID+" is not a local file, so what "+
			"it does to tables is not known. If it is yours, check the templates before they are packaged."), nil
	}
	var unseen []iac.Table
	// The tables that a stack is known to own show what it removes, as its earlier template would.
	if outer.fromBase && stack.Template.Kind == "" {
		unseen = doubt(parent, logicalID, "The base lacks the earlier template of the nested stack "+logicalID+
			", so what that removes is not known. Give --base a folder that holds it too.")
	}
	if file, err = file.With(now.Pass(stack.Options, was)); err != nil {
		return nil, err
	}
	tables, err := c.compare(ctx, file, stack)
	return append(tables, unseen...), err
}

// SameFile is false if either cannot be found.
func SameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

func doubt(parent iac.File, logicalID, sentence string) []iac.Table {
	table := iac.Doubted(logicalID, sentence)
	table.File = parent.Name
	return []iac.Table{table}
}
