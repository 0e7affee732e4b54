package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.Operation;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.state.CallTransaction;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.util.StringUtils;

/** Finds the transaction that Spring's proxy would open around a handler, so that its mark can be written in it. */
final class HandlerTransactions {

    private final BeanFactory beans;

    HandlerTransactions(BeanFactory beans) {
        this.beans = beans;
    }

    /** An interceptor that opens a transaction in which the handler may write. */
    private record Demarcation(TransactionInterceptor interceptor, TransactionAttribute attribute) {

        boolean requiresNew() {
            return attribute.getPropagationBehavior() == TransactionDefinition.PROPAGATION_REQUIRES_NEW;
        }
    }

    void check(Declaration bolt, Operation handler, Problems problems) {
        if (handler.idempotency() == null) {
            return;
        }
        List<Demarcation> demarcations = demarcations(bolt, handler);
        for (Demarcation demarcation : demarcations) {
            // With several interceptors such an application has always started.
            BiConsumer<String, String> report =
                    demarcation.interceptor().equals(onlyInterceptor()) ? problems::add : problems::warn;
            if (handler.signature().result().staged()) {
                report.accept(
                        handler.where(),
                        "its transaction would commit before its stage completes, and so without its @Idempotent key."
                                + " Return the result itself, and raise the bolt's concurrency.");
            } else if (demarcation.requiresNew()) {
                report.accept(
                        handler.where(),
                        "with REQUIRES_NEW its writes would commit without its @Idempotent key. Use the default"
                                + " propagation: each call has a transaction of its own already.");
            }
        }
        List<Optional<TransactionManager>> managers = demarcations.stream()
                .map(each -> managerOf(each, bolt.type()))
                .distinct()
                .toList();
        if (managers.size() > 1 || managers.contains(Optional.empty())) {
            problems.warn(
                    handler.where(),
                    "it has no single transaction manager, so its writes may commit without its @Idempotent key."
                            + " Let one interceptor apply to it, and name the manager in @Transactional.");
        }
    }

    /** Null unless the proxy would join a transaction that is open around it, and write in it. */
    @Nullable
    CallTransaction of(Declaration bolt, Operation handler) {
        List<Demarcation> demarcations = demarcations(bolt, handler);
        if (demarcations.isEmpty()
                || handler.signature().result().staged()
                || demarcations.stream().anyMatch(Demarcation::requiresNew)
                || !(managerOf(demarcations.get(0), bolt.type()).orElse(null)
                        instanceof PlatformTransactionManager manager)) {
            return null;
        }
        DefaultTransactionDefinition definition =
                new DefaultTransactionDefinition(demarcations.get(0).attribute());
        definition.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRED);
        definition.setName(handler.where());
        return new CallTransaction(manager, definition);
    }

    /** Outermost first. An interceptor that is applied without an advisor bean counts if it is the only one. */
    private List<Demarcation> demarcations(Declaration bolt, Operation handler) {
        Method method = handler.signature().method();
        Stream<TransactionInterceptor> advising = beans.getBeanProvider(PointcutAdvisor.class)
                .orderedStream()
                .filter(advisor -> advisor.getAdvice() instanceof TransactionInterceptor
                        && advisor.getPointcut().getClassFilter().matches(bolt.type())
                        && advisor.getPointcut().getMethodMatcher().matches(method, bolt.type()))
                .map(advisor -> (TransactionInterceptor) advisor.getAdvice());
        return Stream.concat(advising, Stream.ofNullable(onlyInterceptor()))
                .distinct()
                .flatMap(interceptor -> Optional.ofNullable(interceptor.getTransactionAttributeSource())
                        .map(source -> source.getTransactionAttribute(method, bolt.type()))
                        .filter(HandlerTransactions::writes)
                        .map(attribute -> new Demarcation(interceptor, attribute))
                        .stream())
                .toList();
    }

    private static boolean writes(TransactionAttribute attribute) {
        return switch (attribute.getPropagationBehavior()) {
            case TransactionDefinition.PROPAGATION_SUPPORTS,
                    TransactionDefinition.PROPAGATION_NOT_SUPPORTED,
                    TransactionDefinition.PROPAGATION_NEVER -> false;
            default -> !attribute.isReadOnly();
        };
    }

    /** In the order in which Spring's interceptor looks. */
    private Optional<TransactionManager> managerOf(Demarcation demarcation, Class<?> type) {
        String qualifier = demarcation.attribute().getQualifier();
        if (StringUtils.hasText(qualifier)) {
            return Optional.of(qualified(qualifier));
        }
        String ofClass = BeanFactoryAnnotationUtils.getQualifierValue(type);
        if (StringUtils.hasText(ofClass)) {
            try {
                return Optional.of(qualified(ofClass));
            } catch (NoSuchBeanDefinitionException expected) {
                // The class's qualifier is about something else.
            }
        }
        return Optional.ofNullable(demarcation.interceptor().getTransactionManager())
                .or(() -> Optional.ofNullable(
                        beans.getBeanProvider(TransactionManager.class).getIfUnique()));
    }

    private TransactionManager qualified(String qualifier) {
        return BeanFactoryAnnotationUtils.qualifiedBeanOfType(beans, TransactionManager.class, qualifier);
    }

    private @Nullable TransactionInterceptor onlyInterceptor() {
        return beans.getBeanProvider(TransactionInterceptor.class).getIfUnique();
    }
}
