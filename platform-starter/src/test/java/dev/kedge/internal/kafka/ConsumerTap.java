package dev.kedge.internal.kafka;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.errors.TimeoutException;
import org.springframework.boot.kafka.autoconfigure.DefaultKafkaConsumerFactoryCustomizer;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;

/** A bean that lets a test see and disturb the calls to Kedge's real consumers, as an application's post-processor. */
public final class ConsumerTap implements DefaultKafkaConsumerFactoryCustomizer {

    public final Queue<String> calls = new ConcurrentLinkedQueue<>();
    volatile boolean failsCommits;

    /** Polls wait for it. */
    volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);

    @Override
    public void customize(DefaultKafkaConsumerFactory<?, ?> factory) {
        tap(factory);
    }

    @SuppressWarnings("unchecked")
    private <K, V> void tap(DefaultKafkaConsumerFactory<K, V> factory) {
        factory.addPostProcessor(real -> (Consumer<K, V>) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Consumer.class}, (proxy, method, arguments) -> {
                    calls.add(method.getName());
                    if (method.getName().equals("poll")) {
                        gate.join();
                    } else if (method.getName().equals("commitAsync") && failsCommits) {
                        ((OffsetCommitCallback) arguments[1]).onComplete(null, new TimeoutException("No answer"));
                        return null;
                    }
                    try {
                        return method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}
