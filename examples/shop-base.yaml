# The template before the change in shop.yaml, for `tablefit check --base`.
Resources:
  Inventory:
    Type: AWS::DynamoDB::Table
    Properties:
      TableName: inventory
      KeySchema: [{AttributeName: id, KeyType: HASH}]
      AttributeDefinitions: [{AttributeName: id, AttributeType: S}]
      ProvisionedThroughput: {ReadCapacityUnits: 800, WriteCapacityUnits: 200}

  WebhookInbox:
    Type: AWS::DynamoDB::Table
    Properties:
      TableName: webhook-inbox
      KeySchema: [{AttributeName: id, KeyType: HASH}]
      AttributeDefinitions: [{AttributeName: id, AttributeType: S}]
      ProvisionedThroughput: {ReadCapacityUnits: 600, WriteCapacityUnits: 1500}
