package fix

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/report"
	"tablefit/internal/source/iac"
	"tablefit/test/tools"
)

// settings are those that a case can name.
var settings = map[string]string{
	"on-demand":       `{"mode": "on-demand"}`,
	"capped":          `{"mode": "on-demand", "class": "standard-ia", "on_demand_max": {"read": 9000}}`,
	"fixed":           `{"mode": "provisioned", "read": {"min": 800, "max": 800}, "write": {"min": 200, "max": 200}}`,
	"smaller":         `{"mode": "provisioned", "read": {"min": 300, "max": 300}, "write": {"min": 200, "max": 200}}`,
	"scaled":          `{"mode": "provisioned", "read": {"min": 50, "max": 900, "target": 60, "policy_name": "reads"}, "write": {"min": 200, "max": 200}}`,
	"rescaled":        `{"mode": "provisioned", "read": {"min": 70, "max": 900, "target": 80}, "write": {"min": 200, "max": 200}}`,
	"fewer-writes":    `{"mode": "provisioned", "read": {"min": 50, "max": 900, "target": 60}, "write": {"min": 40, "max": 40}}`,
	"scheduled":       `{"mode": "provisioned", "read": {"min": 50, "max": 900, "target": 60, "schedule": [{"name": "up", "cron": "cron(0 1 * * ? *)", "min": 600}]}, "write": {"min": 200, "max": 200}}`,
	"indexed":         `{"mode": "on-demand", "indexes": [{"name": "by-user"}]}`,
	"indexed-fixed":   `{"mode": "provisioned", "read": {"min": 8, "max": 8}, "write": {"min": 2, "max": 2}, "indexes": [{"name": "by-user", "read": {"min": 7, "max": 7}, "write": {"min": 3, "max": 3}}]}`,
	"indexed-scaling": `{"mode": "provisioned", "read": {"min": 8, "max": 8}, "write": {"min": 2, "max": 2}, "indexes": [{"name": "by-user", "read": {"min": 9, "max": 90, "target": 80}, "write": {"min": 3, "max": 3}}]}`,
}

// example is a case in testdata. Its first line is "FROM TO", and may go on with a part of the reason why the
// table is left. A line of a file that starts with ⊖ or ⊕ is there only before or only after the edit.
type example struct {
	table         advice.Recommendation
	left          string
	before, after map[string]string
}

func change(t *testing.T, name, from, to string) advice.Recommendation {
	t.Helper()
	table := advice.Recommendation{Verdict: advice.Change}
	table.TableID = analyzer.TableID{Service: analyzer.DynamoDB, Region: "us-east-1", Name: name}
	table.Stats.Read = &analyzer.Stats{Peak: 500}
	for text, into := range map[*string]*analyzer.Settings{&from: &table.Current, &to: &table.Recommended} {
		if err := json.Unmarshal([]byte(settings[*text]), into); err != nil {
			t.Fatalf("settings %q: %v", *text, err)
		}
	}
	return table
}

func examples(t *testing.T) map[string]example {
	t.Helper()
	all := map[string]example{}
	paths, _ := filepath.Glob("testdata/*.txt") // The pattern is well formed.
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range strings.Split("\n"+string(content), "\n== ")[1:] {
			name, text, _ := strings.Cut(text, "\n")
			archive := txtar.Parse([]byte(text))
			words := append(strings.SplitN(strings.TrimSpace(string(archive.Comment)), " ", 3), "")
			e := example{change(t, "orders", words[0], words[1]), words[2], map[string]string{}, map[string]string{}}
			for _, f := range archive.Files {
				for line := range strings.Lines(string(f.Data)) {
					if !strings.HasPrefix(line, "⊕") {
						e.before[f.Name] += strings.TrimPrefix(line, "⊖")
					}
					if !strings.HasPrefix(line, "⊖") {
						e.after[f.Name] += strings.TrimPrefix(line, "⊕")
					}
				}
			}
			if strings.Contains(text, "eyspace") {
				e.table.Service, e.table.Name = analyzer.Keyspaces, "shop.orders"
			}
			all[name] = e
		}
	}
	return all
}

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	archive, folder := &txtar.Archive{}, t.TempDir()
	for name, content := range files {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(content)})
	}
	if err := txtar.Write(archive, folder); err != nil {
		t.Fatal(err)
	}
	return folder
}

func run(t *testing.T, path string, options Options, limit int, tables ...advice.Recommendation) Result {
	t.Helper()
	code, err := Read([]string{path}, options)
	if err != nil || code.Unread != nil {
		t.Fatal(cmp.Or(err, code.Unread))
	}
	for _, table := range tables {
		code.seen[table.TableID] = analyzer.Table{TableID: table.TableID, Settings: table.Current, Tags: map[string]string{
			"aws:cloudformation:stack-name": table.Stack.Name, "aws:cloudformation:logical-id": table.Stack.LogicalID,
		}}
	}
	return code.Fix(report.Report{Tables: tables}, limit)
}

func TestEditIsExactlyTheSmallestAndASecondRunChangesNothing(t *testing.T) {
	savedAs := map[string]func(name, text string) string{
		"plain": func(_, text string) string { return text },
		"windows": func(_, text string) string {
			return byteOrderMark + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\r\n")
		},
		"tabs": func(name, text string) string {
			if strings.HasSuffix(name, ".yaml") {
				return text
			}
			return reindented(text, "\t")
		},
	}
	git := tools.Need(t, "git")
	for name, e := range examples(t) {
		for form, save := range savedAs {
			t.Run(name+"/"+form, func(t *testing.T) {
				files := map[string]string{}
				for name, text := range e.before {
					files[name] = save(name, text)
				}
				folder := folderWith(t, files)
				result := run(t, folder, Options{}, 0, e.table)
				if got := result.Tables[0]; !strings.Contains(got.Left, e.left) || got.Edited != (e.left == "") || got.Position == "" {
					t.Fatalf("at %q, left because %q, want %q", got.Position, got.Left, e.left)
				}
				for _, f := range result.Files {
					apply := exec.Command(git, "apply", "--whitespace=nowarn")
					apply.Dir, apply.Stdin = folder, strings.NewReader(f.Diff())
					if output, err := apply.CombinedOutput(); err != nil {
						t.Fatalf("%s\n%s", output, f.Diff())
					}
				}
				for name, want := range e.after {
					got, _ := os.ReadFile(filepath.Join(folder, name)) // A missing file differs.
					if diff := gocmp.Diff(strings.Split(save(name, want), "\n"), strings.Split(string(got), "\n")); diff != "" {
						t.Errorf("%s (-want +got):\n%s", name, diff)
					}
				}
				if again := run(t, folder, Options{}, 0, e.table); len(again.Files) > 0 || again.Tables[0].Left != result.Tables[0].Left {
					t.Errorf("a second run gave %q and %+v", again.Tables[0].Left, again.Files)
				}
			})
		}
	}
}

func TestCfnLintAcceptsEveryEditedTemplate(t *testing.T) {
	lint, templates := tools.Need(t, "cfn-lint"), map[string]string{}
	var names []string
	for name, e := range examples(t) {
		for file, text := range e.after {
			if file = strings.ReplaceAll(name, " ", "-") + file; e.left == "" && strings.Contains(text, "AttributeDefinitions") {
				templates[file], names = text, append(names, file)
			}
		}
	}
	command := exec.Command(lint, append([]string{"--region", "us-east-1", "--"}, names...)...)
	command.Dir = folderWith(t, templates)
	if output, err := command.CombinedOutput(); err != nil || len(names) < 4 {
		t.Errorf("%v, of %d templates:\n%s", err, len(names), output)
	}
}

func table(name string) string {
	return "resource \"aws_dynamodb_table\" \"" + name + "\" {\n  name = \"" + name +
		"\"\n  read_capacity = 800\n  write_capacity = 200\n}\n"
}

func TestFileBehindALinkIsNeverEdited(t *testing.T) {
	folder := folderWith(t, map[string]string{"elsewhere/main.tf": table("orders"), "infra/other.tf": ""})
	for link, target := range map[string]string{"infra/main.tf": "../elsewhere/main.tf", "infra/folder": "../elsewhere"} {
		if err := os.Symlink(target, filepath.Join(folder, link)); err != nil {
			t.Skip(err)
		}
	}
	result := run(t, filepath.Join(folder, "infra"), Options{}, 0, change(t, "orders", "fixed", "smaller"))
	if len(result.Files) > 0 || !strings.Contains(result.Tables[0].Left, "outside the given paths") {
		t.Errorf("got %+v", result)
	}
}

func TestCodeThatDeploysANamesakeTooIsLeft(t *testing.T) {
	staging := change(t, "orders", "fixed", "fixed")
	staging.Region, staging.Verdict = "eu-west-1", advice.Keep
	for provider, edited := range map[string]bool{"": false, `provider "aws" { region = "us-east-1" }`: true} {
		folder := folderWith(t, map[string]string{"main.tf": table("orders") + provider})
		if got := run(t, folder, Options{}, 0, change(t, "orders", "fixed", "smaller"), staging).Tables[0]; got.Edited != edited {
			t.Errorf("with %q, left because %q", provider, got.Left)
		}
	}
}

func TestCodeThatMayDeployAnotherEnvironmentIsEditedOnlyInThatOnesOwnFile(t *testing.T) {
	dev, prod := change(t, "orders-dev", "fixed", "smaller"), change(t, "orders-prod", "fixed", "fixed")
	prod.Verdict = advice.Keep
	code := "variable \"env\" { default = \"dev\" }\nvariable \"reads\" { default = 800 }\n" +
		strings.NewReplacer(`= "orders"`, `= "orders-${var.env}"`, "= 800", "= var.reads").Replace(table("orders"))
	call := "variable \"stage\" { default = \"dev\" }\nmodule \"m\" {\n  source = \"./m\"\n  env = var.stage\n}\n"
	for name, test := range map[string]struct {
		files map[string]string
		left  string
	}{
		"a default":          {map[string]string{"main.tf": code}, "may also deploy orders-prod"},
		"through a module":   {map[string]string{"main.tf": call, "m/main.tf": code}, "may also deploy orders-prod"},
		"its own file":       {map[string]string{"main.tf": code, "dev.tfvars": "reads = 800\n"}, ""},
		"declared elsewhere": {map[string]string{"dev/main.tf": code, "prod/main.tf": table("orders-prod")}, ""},
	} {
		got := run(t, folderWith(t, test.files), Options{}, 0, dev, prod).Tables[0]
		if got.Edited != (test.left == "") || !strings.Contains(got.Left, test.left) {
			t.Errorf("%s: left because %q", name, got.Left)
		}
	}
	plan := Plan{Tables: []iac.Table{{TableID: dev.TableID, Address: "aws_dynamodb_table.orders", Type: "aws_dynamodb_table"}}}
	folder := folderWith(t, map[string]string{
		"main.tf": strings.Replace(table("orders"), `= "orders"`, `= "orders-${terraform.workspace}"`, 1),
	})
	if got := run(t, folder, Options{Plan: plan}, 0, dev, prod).Tables[0]; !strings.Contains(got.Left, "may also deploy") {
		t.Errorf("in a workspace, left because %q", got.Left)
	}
}

func TestOwnerIsToldOfAStalledPolicyThatNoEditPutsAgain(t *testing.T) {
	for file, code := range map[string]string{
		"main.tf": `module "orders" {
  source = "terraform-aws-modules/dynamodb-table/aws"
  name = "orders"
  billing_mode = "PROVISIONED"
  read_capacity = 50
  write_capacity = 200
  autoscaling_enabled = true
  autoscaling_read = { max_capacity = 900, target_value = 60 }
}`,
		"t.yaml": `Resources:
  Orders:
    Type: AWS::DynamoDB::Table
    Properties: {TableName: orders, ProvisionedThroughput: {ReadCapacityUnits: 50, WriteCapacityUnits: 200}}
  Target:
    Type: AWS::ApplicationAutoScaling::ScalableTarget
    Properties: {ServiceNamespace: dynamodb, ResourceId: table/orders, MinCapacity: 50, MaxCapacity: 900,
      ScalableDimension: "dynamodb:table:ReadCapacityUnits"}
  Policy:
    Type: AWS::ApplicationAutoScaling::ScalingPolicy
    Properties:
      PolicyName: reads
      PolicyType: TargetTrackingScaling
      ScalingTargetId: !Ref Target
      TargetTrackingScalingPolicyConfiguration:
        TargetValue: 60
        PredefinedMetricSpecification: {PredefinedMetricType: DynamoDBReadCapacityUtilization}`,
	} {
		for _, maximum := range []int{900, 2000} {
			stalled := change(t, "orders", "scaled", "scaled")
			stalled.Recommended.Read.PutAgain, stalled.Recommended.Read.Max = true, maximum
			got := run(t, folderWith(t, map[string]string{file: code}), Options{}, 0, stalled).Tables[0]
			if told := got.Left + strings.Join(got.notes, ""); got.Edited != (maximum != 900) || !strings.Contains(told, "stalled") {
				t.Errorf("%s with a maximum of %d: edited is %v, and the owner is told %q", file, maximum, got.Edited, told)
			}
		}
	}
}

func TestDiffOfAnotherEnvironmentDoesNotFitTheOneInTheCurrentFolder(t *testing.T) {
	t.Chdir(filepath.Join(folderWith(t, map[string]string{".git/HEAD": "", "dev/main.tf": "", "prod/main.tf": table("orders")}), "dev"))
	if diff := run(t, "../prod", Options{}, 0, change(t, "orders", "fixed", "smaller")).Files[0].Diff(); !strings.HasPrefix(diff, "--- a/prod/main.tf\n") {
		t.Error(diff)
	}
}

func TestLimitTakesFirstWhatOthersWaitForAndIsNotUsedUpByATableThatIsLeft(t *testing.T) {
	var tables []advice.Recommendation
	for _, name := range []string{"undeclared", "waits", "spare", "frees"} {
		tables = append(tables, change(t, name, "fixed", "smaller"))
	}
	tables[1].After = []*analyzer.TableID{&tables[3].TableID}
	result := run(t, folderWith(t, map[string]string{"main.tf": table("waits") + table("spare") + table("frees")}), Options{}, 2, tables...)
	var edited []string
	for _, o := range result.where(func(o Outcome) bool { return o.Edited }) {
		edited = append(edited, o.Name)
	}
	if strings.Join(edited, " ") != "frees waits" || result.Later != 1 {
		t.Errorf("edited %v, and left %d for later", edited, result.Later)
	}
	if result = run(t, folderWith(t, map[string]string{"main.tf": table("waits")}), Options{}, 0, tables...); len(result.Files) > 0 {
		t.Errorf("a table was edited without the one that frees its quota")
	}
}

func TestGeneratedNameIsMatchedByLogicalIDOnlyWhereThatIsSure(t *testing.T) {
	template := func(reads string) string {
		return folderWith(t, map[string]string{"t.yaml": "Parameters: {Reads: {Type: Number, Default: 800}}\n" +
			"Resources:\n  Orders:\n    Type: AWS::DynamoDB::Table\n    Properties:\n" +
			"      ProvisionedThroughput: {ReadCapacityUnits: " + reads + ", WriteCapacityUnits: 200}\n"})
	}
	prod, dev := change(t, "prod-Orders-1X", "fixed", "smaller"), change(t, "dev-Orders-2Y", "fixed", "fixed")
	prod.Stack, dev.Stack = analyzer.Stack{Name: "prod", LogicalID: "Orders"}, analyzer.Stack{Name: "dev", LogicalID: "Orders"}
	dev.Verdict = advice.Keep
	for name, test := range map[string]struct {
		Result
		edited bool
	}{
		"one stack":        {run(t, template("800"), Options{}, 0, prod), true},
		"other settings":   {run(t, template("5"), Options{}, 0, prod), false},
		"two stacks":       {run(t, template("800"), Options{}, 0, prod, dev), false},
		"named stack":      {run(t, template("800"), Options{Stack: "prod"}, 0, prod), true},
		"named and shared": {run(t, template("800"), Options{Stack: "prod"}, 0, prod, dev), false},
		"own parameter":    {run(t, template("!Ref Reads"), Options{Stack: "prod"}, 0, prod, dev), true},
	} {
		if got := test.Tables[0]; got.Edited != test.edited {
			t.Errorf("%s: left because %q", name, got.Left)
		}
	}
}

func TestAddressesAreLocatedInTemplatesAndThroughLocalModules(t *testing.T) {
	t.Chdir(folderWith(t, map[string]string{
		"infra/main.tf":   "module \"near\" { source = \"./t\" }\nmodule \"far\" { source = \"acme/table/aws\" }\n",
		"infra/t/main.tf": "\n\n" + table("orders"),
		"t.yaml":          "Resources:\n  Orders:\n    Type: AWS::DynamoDB::Table\n",
	}))
	for _, test := range [][3]string{
		{"infra/plan.json", `module.near["a.b"].aws_dynamodb_table.orders[0]`, "infra/t/main.tf:3"},
		{"infra/plan.json", "module.far.aws_dynamodb_table.this", "infra/main.tf:2"},
		{"infra/plan.json", "aws_dynamodb_table.deleted", ""},
		{"t.yaml", "Orders", "t.yaml:2"},
	} {
		if got := SourceOf(test[0]).Locator()(test[1]); got != test[2] {
			t.Errorf("%s is at %q, want %q", test[1], got, test[2])
		}
	}
}

func TestPlanSettlesANameAndShowsThatADefaultIsNotWhatIsDeployed(t *testing.T) {
	for units, left := range map[string]string{"800": "", "801": "set outside these files"} {
		folder := folderWith(t, map[string]string{
			"main.tf": "variable \"units\" { default = 800 }\n" +
				strings.NewReplacer(`= "orders"`, "= terraform.workspace", "= 800", "= var.units").Replace(table("orders")),
			"plan.json": `{"format_version": "1.2", "variables": {"units": {"value": "` + units + `"}}, "resource_changes": [{
				"address": "aws_dynamodb_table.orders", "mode": "managed", "type": "aws_dynamodb_table", "name": "orders",
				"change": {"actions": ["no-op"], "before": {"name": "orders"}, "after": {"name": "orders"}}}]}`,
		})
		plan, err := ReadPlan(filepath.Join(folder, "plan.json"))
		if err != nil {
			t.Fatal(err)
		}
		smaller := change(t, "orders", "fixed", "smaller")
		if got := run(t, folder, Options{Plan: plan}, 0, smaller).Tables[0]; got.Edited != (left == "") || !strings.Contains(got.Left, left) {
			t.Errorf("planned with %s, left because %q", units, got.Left)
		}
		if run(t, folder, Options{}, 0, smaller).Tables[0].Edited {
			t.Error("without the plan, the name was guessed")
		}
	}
}
