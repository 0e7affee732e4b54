package dev.kedge.benchmark.job;

import java.util.Objects;
import java.util.stream.LongStream;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** Takes the receipts as a consumer sees them. Each must be the next of its key, so none is repeated, lost or out of order. */
final class ReceiptCheck {

    private static final ObjectReader RECEIPTS = new JsonMapper().readerFor(Receipt.class);

    private final long[] seenByMerchant = new long[Receipt.MERCHANTS];
    private final long orders;

    ReceiptCheck(long orders) {
        this.orders = orders;
    }

    /** Returns the number of the receipt's order. */
    long accept(String key, byte[] json) {
        int merchant = Order.numberOf(key);
        long number = seenByMerchant[merchant]++ * Receipt.MERCHANTS + merchant;
        Receipt seen = RECEIPTS.readValue(json);
        Receipt expected = number < orders ? Receipt.of(Receipt.order(number)) : null;
        if (!seen.equals(expected)) {
            throw new WrongAnswerException("The next receipt of %s should be %s, but is %s"
                    .formatted(key, Objects.toString(expected, "none"), seen));
        }
        return number;
    }

    void finish() {
        WrongAnswerException.expect(
                "The number of receipts", orders, LongStream.of(seenByMerchant).sum());
    }
}
