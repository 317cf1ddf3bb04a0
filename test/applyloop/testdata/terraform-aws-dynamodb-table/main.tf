# Stands in for terraform-aws-modules/dynamodb-table: the same inputs, and another resource once the table scales.
variable "name" {}
variable "hash_key" {}
variable "attributes" {}
variable "billing_mode" { default = "PAY_PER_REQUEST" }
variable "read_capacity" { default = null }
variable "write_capacity" { default = null }
variable "autoscaling_enabled" { default = false }
variable "autoscaling_read" { default = {} }
variable "autoscaling_write" { default = {} }

resource "aws_dynamodb_table" "this" {
  count          = var.autoscaling_enabled ? 0 : 1
  name           = var.name
  hash_key       = var.hash_key
  billing_mode   = var.billing_mode
  read_capacity  = var.read_capacity
  write_capacity = var.write_capacity
  attribute {
    name = var.attributes[0].name
    type = "S"
  }
}

resource "aws_dynamodb_table" "autoscaled" {
  count          = var.autoscaling_enabled ? 1 : 0
  name           = var.name
  hash_key       = var.hash_key
  billing_mode   = var.billing_mode
  read_capacity  = var.read_capacity
  write_capacity = var.write_capacity
  attribute {
    name = var.attributes[0].name
    type = "S"
  }
  lifecycle { ignore_changes = [read_capacity, write_capacity] }
}

module "scaling" {
  source = "../scaling"
  table  = one(aws_dynamodb_table.autoscaled[*].name)
  ranges = { for direction, range in {
    Read  = { min = var.read_capacity, max = lookup(var.autoscaling_read, "max_capacity", 0), target = lookup(var.autoscaling_read, "target_value", 70) }
    Write = { min = var.write_capacity, max = lookup(var.autoscaling_write, "max_capacity", 0), target = lookup(var.autoscaling_write, "target_value", 70) }
  } : direction => range if var.autoscaling_enabled && range.max > 0 }
}

terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}
