with sale as (select id, seller, expires, max(price) as price from timely_bid group by id, seller, expires)
select seller, avg(price) as meanPrice
from (select *, row_number() over (partition by seller order by expires desc, id desc) as age from sale)
where age <= 10
group by seller
