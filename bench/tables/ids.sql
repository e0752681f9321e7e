-- 2^72 partitions
CREATE EXTERNAL TABLE ids (body string, status int)
PARTITIONED BY (id bigint, shard int)
STORED AS PARQUET
LOCATION 's3://lake/ids/'
TBLPROPERTIES (
  'projection.enabled' = 'true',
  'projection.id.type' = 'integer',
  'projection.id.range' = '-9223372036854775808,9223372036854775807',
  'projection.shard.type' = 'integer',
  'projection.shard.range' = '0,255'
);
