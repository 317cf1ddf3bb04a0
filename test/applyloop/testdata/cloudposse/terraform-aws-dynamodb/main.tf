# Stands in for cloudposse/dynamodb: the same inputs, and a table that always ignores its capacity.
variable "table_name" {}
variable "hash_key" {}
variable "billing_mode" { default = "PROVISIONED" }
variable "enable_autoscaler" { default = false }
variable "autoscale_min_read_capacity" { default = 5 }
variable "autoscale_max_read_capacity" { default = 20 }
variable "autoscale_read_target" { default = 50 }
variable "autoscale_min_write_capacity" { default = 5 }
variable "autoscale_max_write_capacity" { default = 20 }
variable "autoscale_write_target" { default = 50 }

resource "aws_dynamodb_table" "default" {
  name           = var.table_name
  hash_key       = var.hash_key
  billing_mode   = var.billing_mode
  read_capacity  = var.billing_mode == "PROVISIONED" ? var.autoscale_min_read_capacity : null
  write_capacity = var.billing_mode == "PROVISIONED" ? var.autoscale_min_write_capacity : null
  attribute {
    name = var.hash_key
    type = "S"
  }
  lifecycle { ignore_changes = [read_capacity, write_capacity] }
}

module "scaling" {
  source = "../../scaling"
  table  = aws_dynamodb_table.default.name
  ranges = { for direction, range in {
    Read  = { min = var.autoscale_min_read_capacity, max = var.autoscale_max_read_capacity, target = var.autoscale_read_target }
    Write = { min = var.autoscale_min_write_capacity, max = var.autoscale_max_write_capacity, target = var.autoscale_write_target }
  } : direction => range if var.enable_autoscaler && var.billing_mode == "PROVISIONED" }
}

terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}
