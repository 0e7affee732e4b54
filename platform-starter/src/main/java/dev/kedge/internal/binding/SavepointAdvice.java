package dev.kedge.internal.binding;

import dev.kedge.internal.spi.Undoable;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ReflectiveMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ReflectionUtils;

/**
 * Stands just inside each advice of a component's proxy, and undoes what was done inside it before that advice sees a
 * failure. So whatever the advice does next, a retry or a fallback, starts from what the failed call started from.
 */
final class SavepointAdvice implements MethodInterceptor {

    private static final SavepointAdvice INSTANCE = new SavepointAdvice();

    private static final @Nullable Field CHAIN_POSITION =
            ReflectionUtils.findField(ReflectiveMethodInvocation.class, "currentInterceptorIndex", int.class);

    private SavepointAdvice() {}

    /** Adds it to a task's own proxy unless it is there, and returns whether the instance has any advice that needs it. */
    static boolean addTo(@Nullable Object instance) {
        if (!(instance instanceof Advised proxy)) {
            return false;
        }
        Advisor[] advisors = proxy.getAdvisors();
        if (Arrays.stream(advisors).anyMatch(advisor -> advisor.getAdvice() == INSTANCE)) {
            return true;
        }
        boolean added = addTo(AopProxyUtils.getSingletonTarget(proxy));
        for (int i = advisors.length - 1; i >= 0 && !proxy.isFrozen(); i--) {
            if (mayCallAgain(advisors[i])) {
                Pointcut where = advisors[i] instanceof PointcutAdvisor advisor ? advisor.getPointcut() : Pointcut.TRUE;
                proxy.addAdvisor(i + 1, new DefaultPointcutAdvisor(where, INSTANCE));
                added = true;
            }
        }
        return added;
    }

    /** Whether it has such advice in a proxy that cannot be added to. */
    static boolean isFrozenOut(@Nullable Object instance) {
        return instance instanceof Advised proxy
                && ((proxy.isFrozen() && Arrays.stream(proxy.getAdvisors()).anyMatch(SavepointAdvice::mayCallAgain))
                        || isFrozenOut(AopProxyUtils.getSingletonTarget(proxy)));
    }

    private static boolean mayCallAgain(Advisor advisor) {
        return !(advisor.getAdvice() instanceof TransactionInterceptor
                || advisor.getAdvice() instanceof ExposeInvocationInterceptor);
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        ReflectiveMethodInvocation chain = (ReflectiveMethodInvocation) invocation;
        @Nullable Object[] arguments = chain.getArguments().clone();
        Savepoint savepoint = Savepoint.within(arguments);
        Runnable undoWrites = TransactionSynchronizationManager.getResource(Undoable.class) instanceof Undoable open
                ? open.savepoint()
                : null;
        if (savepoint == null && undoWrites == null) {
            return chain.proceed();
        }
        MethodInvocation rest = chain.invocableClone(arguments);
        stepBack(chain);
        try {
            Object result = rest.proceed();
            return savepoint != null
                            && result instanceof CompletionStage<?> stage
                            && chain.getMethod().getReturnType().isAssignableFrom(CompletableFuture.class)
                    ? rollingBack(stage, savepoint)
                    : result;
        } catch (Throwable failure) {
            if (savepoint != null) {
                savepoint.rollBack();
            }
            if (undoWrites != null) {
                undoWrites.run();
            }
            throw failure;
        }
    }

    /** An advice that proceeds twice without cloning its invocation would otherwise pass this one by the second time. */
    private static void stepBack(ReflectiveMethodInvocation chain) throws IllegalAccessException {
        if (CHAIN_POSITION != null && CHAIN_POSITION.trySetAccessible()) {
            CHAIN_POSITION.setInt(chain, CHAIN_POSITION.getInt(chain) - 1);
        }
    }

    /** A stage that fails as the given one does, but only after the rollback. An advice may also fail it, as by a timeout. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private static CompletableFuture<?> rollingBack(CompletionStage<?> stage, Savepoint savepoint) {
        CompletableFuture<@Nullable Object> relay = new CompletableFuture<>() {
            @Override
            public boolean completeExceptionally(Throwable failure) {
                if (!isDone()) {
                    savepoint.rollBack();
                }
                return super.completeExceptionally(failure);
            }

            @Override
            public boolean cancel(boolean interrupt) {
                if (!isDone()) {
                    savepoint.rollBack();
                    stage.toCompletableFuture().cancel(interrupt);
                }
                return super.cancel(interrupt);
            }
        };
        stage.whenComplete((value, failure) -> {
            if (failure == null) {
                relay.complete(value);
            } else {
                relay.completeExceptionally(failure);
            }
        });
        return relay;
    }
}
