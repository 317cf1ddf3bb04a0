package cli

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"
)

func TestLastTableThatATemplateLosesIsNoticedWithoutABase(t *testing.T) {
	check := checkOffline(t, stacks{"Shop": {resources, map[string]string{"Topic": "a", "Carts": cartsName}}},
		fixedTable(cartsName, 200))
	check(exitFailed, cartsName+": unknown", alone(t, resources))
	check(exitFailed, "The change in cost is not known", alone(t, resources))
	check(exitComplete, "1 accepted", alone(t, resources), "--accept", cartsName)
	check(exitComplete, "no change", alone(t, resources), "--parameter", "AWS::StackName=Other")
	check(exitComplete, "no change", alone(t, resources), "--base", alone(t, resources))
	check(exitComplete, "only the tables that it declares", alone(t, "Resources: {Queue: {Type: AWS::SQS::Queue}}"))
}

func TestBaseThatLacksADeployedTemplateDoesNotMakeItNew(t *testing.T) {
	check := checkOffline(t, stacks{"Shop": {resources, map[string]string{"Orders": "orders", "Carts": cartsName}}},
		fixedTable("orders", 200), fixedTable(cartsName, 200))
	orders := resources + declared("Orders", "orders", "200")
	check(exitCheckFailed, cartsName+": fail", alone(t, orders), "--base", t.TempDir())
	check(exitCheckFailed, cartsName+": fail", alone(t, orders), "--base", alone(t, ""))
	check(exitComplete, "Warning: The base lacks it", alone(t, orders+declared("Carts", generatedName, "200")),
		"--base", t.TempDir())
	check(exitCheckFailed, "2 changes fail", synthesised(t, "us-east-1", resources), "--base", t.TempDir())
	check(exitComplete, "1 table passes", alone(t, resources+declared("Carts", generatedName, "1")), "--base", t.TempDir())
}

func TestTemplateThatIsGoneIsSeenAndOneThatMovedIsNoChange(t *testing.T) {
	check := checkOffline(t, stacks{}, fixedTable("orders", 200))
	orders := resources + declared("Orders", "orders", "200")
	kept := map[string]string{"apps/a/main.yaml": resources, "apps/b/main.yaml": resources}
	with := func(name, content string) string {
		files := maps.Clone(kept)
		files[name] = content
		return folder(t, files)
	}
	base := with("apps/c/main.yaml", orders)
	t.Chdir(folder(t, kept))
	for _, paths := range []string{
		"apps", "apps/*", "apps/*/main.yaml", "**/main.yaml", "apps/c", "apps/c/main.yaml", "apps/a/main.yaml apps/b/main.yaml",
	} {
		check(exitCheckFailed, "1 table fails", append(strings.Fields(paths), "--base", base)...)
	}
	check(exitCheckFailed, "1 table fails", "apps/*", "--base", filepath.Join(base, "apps"))
	check(exitComplete, "no change", "apps/a/main.yaml", "--base", base)
	check(exitFailed, "cannot read", "apps/d.yaml", "--base", base)

	t.Chdir(with("apps/d/moved.yaml", orders+"  A: {Type: AWS::SQS::Queue}\n  B: {Type: AWS::SQS::Queue}\n  C: {Type: AWS::SQS::Queue}"))
	check(exitComplete, "no change", "apps", "--base", base)
	check(exitComplete, "no change", "apps/*", "--base", base)

	generated := resources + declared("Orders", generatedName, "200")
	t.Chdir(with("apps/d/main.yaml", generated))
	check(exitComplete, "Warning: It is taken to be", "apps", "--base", with("apps/c/main.yaml", generated))
}

func TestFileInAFolderThatCannotBeReadHoldsUpOnlyItsOwnChange(t *testing.T) {
	check := checkOffline(t, stacks{}, fixedTable("orders", 200))
	const broken, serverless = "Resources: [", "service: a\nresources: {Resources: {T: {Type: AWS::DynamoDB::Table}}}"
	one := func(name, content string) string {
		return folder(t, map[string]string{"main.yaml": resources, name: content})
	}
	check(exitComplete, "no change", one("appspec.yaml", "Resources: [a]"), "--base", one("a", ""))
	check(exitComplete, "no change", one("a", ""), "--base", one("appspec.yaml", "Resources: [a]"))
	check(exitComplete, "no change", one("t.yaml", broken), "--base", one("t.yaml", broken))
	check(exitComplete, "checked without its base", one("t.yaml", resources), "--base", one("t.yaml", broken))
	check(exitFailed, "serverless package", one("serverless.yml", serverless+"\n"), "--base", one("serverless.yml", serverless))
	for _, damaged := range []string{broken, "Resources: [a]"} {
		now := one("t.yaml", damaged)
		check(exitFailed, "1 change cannot be judged", now, "--base", one("t.yaml", resources))
		check(exitComplete, "1 accepted", now, "--base", one("t.yaml", resources), "--accept", filepath.Join(now, "t.yaml"))
	}
}

func TestParameterThatTurnsATableOffDeletesIt(t *testing.T) {
	check := checkOffline(t, stacks{"Shop": {resources, map[string]string{"Orders": "orders"}}}, fixedTable("orders", 200))
	optional := "Parameters: {Keep: {Type: String}}\nConditions: {Kept: !Equals [!Ref Keep, y]}\n" + resources +
		strings.Replace(declared("Orders", "orders", "200"), "Properties:", "Condition: Kept, Properties:", 1)
	with := func(keep string) string {
		return folder(t, map[string]string{"t.yaml": optional, "p.json": `{"Keep": "` + keep + `"}`})
	}
	t.Chdir(with("n"))
	check(exitCheckFailed, "It deletes the table", "t.yaml", "--parameter-file", "p.json", "--base", with("y"))
	check(exitComplete, "no change", "t.yaml", "--parameter-file", "p.json", "--base", with("n"))
	typed := []string{"t.yaml", "--parameter", "Keep=n", "--base", with("y"), "--parameter"}
	check(exitCheckFailed, "It deletes the table", append(typed, "AWS::StackName=Shop")...)
	check(exitComplete, "no change", append(typed, "AWS::StackName=Other")...)
}

func TestNewServiceIsNotComparedWithAnotherTemplateOfItsName(t *testing.T) {
	check := checkOffline(t, stacks{}, fixedTable("orders", 200))
	orders := resources + declared("Orders", "orders", "200")
	base := folder(t, map[string]string{"template.yaml": orders, "README.md": ""})
	t.Chdir(folder(t, map[string]string{
		"README.md":     "",
		"template.yaml": orders, "billing/template.yaml": resources, ".aws-sam/build/template.yaml": resources,
	}))
	check(exitComplete, "no change", "billing/template.yaml", "--base", base)
	check(exitComplete, "no change", "billing", "--base", base)
	check(exitCheckFailed, "orders: fail", ".aws-sam/build/template.yaml", "--base", base)
}

func TestNestedTemplateIsReadThoughItsAddressStays(t *testing.T) {
	check := checkOffline(t, stacks{}, fixedTable("orders", 200))
	app := func(reads string) string {
		return folder(t, map[string]string{
			"main.yaml": "Parameters: {Bucket: {Type: String}}\n" + resources + "  Data: {Type: AWS::CloudFormation::Stack, " +
				"Properties: {TemplateURL: !Sub 'https://${Bucket}.s3.amazonaws.com/templates/data/orders.yaml'}}",
			"data/orders.yaml": resources + declared("Orders", "orders", reads),
		})
	}
	check(exitCheckFailed, "50% of reads", filepath.Join(app("50"), "main.yaml"), "--base", app("200"))
	check(exitComplete, "no change", filepath.Join(app("200"), "main.yaml"), "--base", app("200"))
}
