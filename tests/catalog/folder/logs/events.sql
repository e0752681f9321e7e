-- A catalog names a table after its file, whatever the statement calls it.
CREATE EXTERNAL TABLE events_v2 (body string)
PARTITIONED BY (region string)
STORED AS PARQUET
LOCATION 's3://larkspur-lake/events/'
TBLPROPERTIES (
  'projection.enabled' = 'true',
  'projection.region.type' = 'enum',
  'projection.region.values' = 'eu,us'
)
