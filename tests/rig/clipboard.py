"""What a page copies."""


async def copied_by(person, button):
    await person.page.evaluate("addEventListener('copy', ({ target }) => { window.copied = target.value })")
    await person.press(button)
    await person.sees("Copied.")
    return await person.page.evaluate("window.copied")
