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
	base := folder(t, map[string]string{"template.yaml": orders, ".git": ""})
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

func TestBaseIsFoundWhateverElseItsFoldersHold(t *testing.T) {
	check := checkOffline(t, stacks{}, fixedTable("orders", 200))
	orders := resources + declared("Orders", "orders", "200")
	before := folder(t, map[string]string{"apps/db/template.yaml": orders, "apps/db/README.md": "", "apps/db/db": "",
		"apps/db/apps/main.go": ""})
	t.Chdir(folder(t, map[string]string{"apps/db/template.yaml": resources, "template.yaml": resources, "README.md": ""}))
	flat := filepath.Dir(written(t, t.TempDir(), "template.yaml", orders))
	for _, base := range []string{before, filepath.Join(before, "apps"), filepath.Join(before, "apps", "db"), flat} {
		check(exitCheckFailed, "It deletes the table", "apps/db", "--base", base)
		check(exitCheckFailed, "It deletes the table", "apps/db/template.yaml", "--base", base)
	}
}

func TestNameFromAParameterIsJudgedByWhatIsKnownOfIt(t *testing.T) {
	check := checkOffline(t, stacks{"Shop": {resources, map[string]string{"Orders": "prod-orders"}}},
		fixedTable("prod-orders", 200))
	staged := "Parameters: {Stage: {Default: dev}, Tag: {Default: a}, Reads: {Default: 200}}\n" + resources +
		declared("Orders", `!Sub "${Stage}-orders"`, "!Ref Reads")
	with := func(stage string) string {
		return folder(t, map[string]string{"t.yaml": staged, "p.json": `{"Stage": "` + stage + `"}`})
	}
	t.Chdir(with("live"))
	base := with("prod")
	check(exitCheckFailed, "renamed to live-orders", "t.yaml", "--base", base, "--parameter-file=p.json", "--parameter=Tag=b")
	check(exitCheckFailed, "renamed to live-orders", "t.yaml", "--base", base, "--stack=Shop", "--parameter=Stage=live")
	// This file is from elsewhere, so the base's of that name is not its earlier version.
	check(exitComplete, "no change", "t.yaml", "--base", with("dev"), "--parameter-file", filepath.Join(base, "p.json"))
	check(exitComplete, "prod-orders: warn", append(edit(t, staged, "!Ref Reads", "201"), "--stack=Shop")...)
}

func TestStackOfTheCDKIsKnownByItsNameAndPlace(t *testing.T) {
	check := checkOffline(t, stacks{}, fixedTable(cartsName, 200))
	app := func(id, region string) string {
		return folder(t, map[string]string{
			id + ".template.json": resources + declared("Carts", generatedName, "200"),
			"manifest.json": `{"artifacts": {"` + id + `": {"environment": "aws://unknown-account/` + region + `",
				"properties": {"stackName": "Shop", "templateFile": "` + id + `.template.json"}}}}`,
		})
	}
	check(exitComplete, "no change", app("B", "us-east-1"), "--base", app("A", "us-east-1"))
	check(exitFailed, "a new stack, with empty tables", app("A", "eu-west-1"), "--base", app("A", "us-east-1"))
}
