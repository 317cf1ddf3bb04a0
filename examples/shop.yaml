# A change to shop-base.yaml, for `tablefit check` to replay on the demo fleet's traffic.
Resources:
  Inventory:
    Type: AWS::DynamoDB::Table
    Properties:
      TableName: inventory
      KeySchema: [{AttributeName: id, KeyType: HASH}]
      AttributeDefinitions: [{AttributeName: id, AttributeType: S}]
      ProvisionedThroughput: {ReadCapacityUnits: 450, WriteCapacityUnits: 200}

  WebhookInbox:
    Type: AWS::DynamoDB::Table
    Properties:
      TableName: webhook-inbox
      KeySchema: [{AttributeName: id, KeyType: HASH}]
      AttributeDefinitions: [{AttributeName: id, AttributeType: S}]
      BillingMode: PAY_PER_REQUEST

  Wishlists:
    Type: AWS::DynamoDB::Table
    Properties:
      TableName: wishlists
      KeySchema: [{AttributeName: id, KeyType: HASH}]
      AttributeDefinitions: [{AttributeName: id, AttributeType: S}]
      ProvisionedThroughput: {ReadCapacityUnits: 100, WriteCapacityUnits: 20}
