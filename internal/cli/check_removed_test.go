package cli

import (
	"path/filepath"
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
	check(exitCheckFailed, "2 tables fail", synthesised(t, "us-east-1", resources), "--base", t.TempDir())
	check(exitComplete, "1 table passes", alone(t, resources+declared("Carts", generatedName, "1")), "--base", t.TempDir())
}

func TestTemplateThatIsGoneIsSeenAndOneThatMovedIsNoChange(t *testing.T) {
	check := checkOffline(t, stacks{}, fixedTable("orders", 200))
	orders := resources + declared("Orders", "orders", "200")
	base := folder(t, map[string]string{"stacks/a.yaml": resources, "stacks/b.yaml": orders, "old/x/template.yaml": orders})
	t.Chdir(folder(t, map[string]string{"stacks/a.yaml": resources}))
	for _, path := range []string{"stacks/*.yaml", "stacks/a.yaml", "stacks/b.yaml", "old/*/template.yaml"} {
		check(exitCheckFailed, "1 table fails", path, "--base", base)
	}
	check(exitCheckFailed, "1 table fails", "stacks/a.yaml", "--base", filepath.Join(base, "stacks"))
	check(exitFailed, "cannot read", "stacks/c.yaml", "--base", base)

	t.Chdir(folder(t, map[string]string{"stacks/a.yaml": resources, "stacks/moved.yaml": orders}))
	check(exitComplete, "no change", "stacks", "--base", base)
	check(exitComplete, "no change", "stacks/*.yaml", "--base", base)
}

func TestNewServiceIsNotComparedWithAnotherTemplateOfItsName(t *testing.T) {
	check := checkOffline(t, stacks{}, fixedTable("orders", 200))
	orders := resources + declared("Orders", "orders", "200")
	base := folder(t, map[string]string{"template.yaml": orders})
	t.Chdir(folder(t, map[string]string{
		"template.yaml": orders, "billing/template.yaml": resources, ".aws-sam/build/template.yaml": resources,
	}))
	check(exitComplete, "no change", "billing/template.yaml", "--base", base)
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
