/** Translations of LangChain4j's types that know nothing of a running service. Not API. */
@NullMarked
package dev.belay.langchain4j.internal;

import org.jspecify.annotations.NullMarked;
