CREATE EXTERNAL TABLE shop.sales (item string, amount decimal(9, 2))
PARTITIONED BY (region string, month int)
STORED AS PARQUET
LOCATION 's3://acme/sales/'
