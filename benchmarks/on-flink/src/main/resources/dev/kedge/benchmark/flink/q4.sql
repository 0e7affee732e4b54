select category, avg(price) as meanPrice
from (select id, category, max(price) as price from timely_bid group by id, category)
group by category
