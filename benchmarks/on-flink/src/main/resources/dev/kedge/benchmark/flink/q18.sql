select auction, bidder, price, channel, url, `dateTime`, extra
from (select *, row_number() over (partition by auction, bidder order by ts desc) as age from bid)
where age = 1
