# Some tables of the demo fleet, for `tablefit fix` to edit.

locals {
  cart_utilisation = 60
}

# Anonymous shoppers have carts too.
resource "aws_dynamodb_table" "carts" {
  name           = "shopping-carts"
  hash_key       = "id"
  read_capacity  = 250
  write_capacity = 80

  attribute {
    name = "id"
    type = "S"
  }

  lifecycle {
    ignore_changes = [read_capacity, write_capacity]
  }
}

resource "aws_appautoscaling_target" "cart_reads" {
  service_namespace  = "dynamodb"
  resource_id        = "table/${aws_dynamodb_table.carts.name}"
  scalable_dimension = "dynamodb:table:ReadCapacityUnits"
  min_capacity       = 250
  max_capacity       = 10000
}

resource "aws_appautoscaling_policy" "cart_reads" {
  name               = "target-tracking"
  policy_type        = "TargetTrackingScaling"
  service_namespace  = aws_appautoscaling_target.cart_reads.service_namespace
  resource_id        = aws_appautoscaling_target.cart_reads.resource_id
  scalable_dimension = aws_appautoscaling_target.cart_reads.scalable_dimension

  target_tracking_scaling_policy_configuration {
    target_value = local.cart_utilisation

    predefined_metric_specification {
      predefined_metric_type = "DynamoDBReadCapacityUtilization"
    }
  }
}

resource "aws_appautoscaling_target" "cart_writes" {
  service_namespace  = "dynamodb"
  resource_id        = "table/${aws_dynamodb_table.carts.name}"
  scalable_dimension = "dynamodb:table:WriteCapacityUnits"
  min_capacity       = 80
  max_capacity       = 4000
}

resource "aws_appautoscaling_policy" "cart_writes" {
  name               = "target-tracking"
  policy_type        = "TargetTrackingScaling"
  service_namespace  = aws_appautoscaling_target.cart_writes.service_namespace
  resource_id        = aws_appautoscaling_target.cart_writes.resource_id
  scalable_dimension = aws_appautoscaling_target.cart_writes.scalable_dimension

  target_tracking_scaling_policy_configuration {
    target_value = local.cart_utilisation

    predefined_metric_specification {
      predefined_metric_type = "DynamoDBWriteCapacityUtilization"
    }
  }
}

resource "aws_dynamodb_table" "webhook_inbox" {
  name           = "webhook-inbox"
  billing_mode   = "PROVISIONED"
  read_capacity  = 600
  write_capacity = 1500 # raised for a partner's retries
  hash_key       = "id"

  attribute {
    name = "id"
    type = "S"
  }
}

module "inventory" {
  source  = "terraform-aws-modules/dynamodb-table/aws"
  version = "~> 5.0"

  name           = "inventory"
  hash_key       = "id"
  attributes     = [{ name = "id", type = "S" }]
  billing_mode   = "PROVISIONED"
  read_capacity  = 800
  write_capacity = 200
}
