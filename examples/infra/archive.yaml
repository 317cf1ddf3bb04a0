# Two more tables of the demo fleet, in CloudFormation.
Resources:
  AuditArchive:
    Type: AWS::DynamoDB::Table
    Properties:
      TableName: audit-archive
      KeySchema: [{AttributeName: id, KeyType: HASH}]
      AttributeDefinitions: [{AttributeName: id, AttributeType: S}]
      BillingMode: PAY_PER_REQUEST

  Coupons:
    Type: AWS::DynamoDB::Table
    Properties:
      TableName: coupons-v1
      KeySchema: [{AttributeName: id, KeyType: HASH}]
      AttributeDefinitions: [{AttributeName: id, AttributeType: S}]
      ProvisionedThroughput:
        ReadCapacityUnits: 200
        WriteCapacityUnits: 100
