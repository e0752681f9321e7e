CREATE EXTERNAL TABLE events (body string) LOCATION 's3://larkspur-shop/events/'
