CREATE EXTERNAL TABLE sales (amount int)
PARTITIONED BY (region string, dt date, price decimal(9, 2))
LOCATION 's3://b/sales/'
