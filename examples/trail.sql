CREATE EXTERNAL TABLE trail (
  eventtime string,
  eventname string,
  errorcode string,
  useridentity struct<type:string, arn:string>
)
PARTITIONED BY (region string, dt string)
ROW FORMAT SERDE 'org.apache.hive.hcatalog.data.JsonSerDe'
LOCATION 's3://acme-logs/CloudTrail/'
TBLPROPERTIES (
  'projection.enabled' = 'true',
  'projection.region.type' = 'enum',
  'projection.region.values' = 'us-east-1,us-west-2,eu-west-1,eu-north-1',
  'projection.dt.type' = 'date',
  'projection.dt.format' = 'yyyy/MM/dd',
  'projection.dt.range' = '2020/01/01,NOW',
  'storage.location.template' = 's3://acme-logs/CloudTrail/${region}/${dt}/'
);
