package dev.kedge.benchmark.job;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** A contender that repeats, loses, reorders or changes a receipt gets no figures. */
class ReceiptCheckTest {

    private static final int ORDERS = 2 * Receipt.MERCHANTS;

    private final List<Receipt> receipts = LongStream.range(0, ORDERS)
            .mapToObj(Receipt::order)
            .map(Receipt::of)
            .collect(Collectors.toCollection(ArrayList::new));

    private void check() {
        ReceiptCheck check = new ReceiptCheck(ORDERS);
        receipts.forEach(receipt ->
                check.accept(receipt.merchantId(), JsonMapper.shared().writeValueAsBytes(receipt)));
        check.finish();
    }

    private void assertRefused(String text) {
        assertThatExceptionOfType(WrongAnswerException.class)
                .isThrownBy(this::check)
                .withMessageContaining(text);
    }

    @Test
    void keysMayInterleaveButEachKeepsItsOrder() {
        Collections.swap(receipts, 0, 1);
        assertThatNoException().isThrownBy(this::check);

        Collections.swap(receipts, 2, 2 + Receipt.MERCHANTS);
        assertRefused("merchant-2");
    }

    @Test
    void aRepeatIsRefused() {
        receipts.add(receipts.get(ORDERS - 1));
        assertRefused("should be none");
    }

    @Test
    void aLossIsRefused() {
        receipts.remove(ORDERS - 1);
        assertRefused("The number of receipts");
    }

    @Test
    void aWrongAmountIsRefused() {
        Receipt first = receipts.get(0);
        receipts.set(0, new Receipt(first.orderId(), first.merchantId(), first.net(), first.tax() + 1));
        assertRefused("order-0");
    }
}
