select seller, div(sum(price), count(*)) as meanPrice
from (select *, row_number() over (partition by seller order by expires desc, id desc) as age from sale) aged
where age <= 10
group by seller
