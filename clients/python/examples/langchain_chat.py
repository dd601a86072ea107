"""A LangChain chat that remembers. It runs on a fake model, which only repeats its prompt: put your own in its place.

pip install langchain-core
python langchain_chat.py
"""

from langchain_core.language_models import LanguageModelLike
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.prompt_values import PromptValue
from langchain_core.runnables import RunnableLambda

from memlace import Memory

PROMPT = ChatPromptTemplate([("system", "What you remember of the user:\n{memories}"), ("human", "{text}")])


def reply(model: LanguageModelLike, user: str, text: str) -> str:
    memory = Memory(namespace=user)
    answer = (PROMPT | model | StrOutputParser()).invoke({"memories": memory.context(text)["text"], "text": text})
    memory.store(text)
    return answer


if __name__ == "__main__":
    fake: LanguageModelLike = RunnableLambda(
        lambda prompt: prompt.to_string() if isinstance(prompt, PromptValue) else ""
    )
    reply(fake, "example-ingrid", "I am allergic to peanuts.")
    print(reply(fake, "example-ingrid", "What am I allergic to?"))
