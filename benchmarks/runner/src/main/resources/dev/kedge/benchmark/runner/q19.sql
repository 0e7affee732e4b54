with places as (select auction, price, row_number() over (partition by auction order by price desc) as place from bid)
select bid.*, place from places join bid using (auction, price) where place <= 10
