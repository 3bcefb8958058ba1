"""A real Django project, recorded with its database and replayed without one."""

import pytest

FILES = {
    "promptreview.toml": 'builders = ["shop.prompt"]\nsetup = "django:setup"\n',
    "settings.py": """
import os
INSTALLED_APPS = ["shop"]
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
DATABASES = {}
if os.environ.get("WITH_DATABASE"):
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
""",
    "shop/__init__.py": "",
    "shop/models.py": """
from django.db import models
class Order(models.Model):
    item = models.TextField()
    total = models.DecimalField(max_digits=6, decimal_places=2)
    created = models.DateTimeField(auto_now_add=True)
""",
    "shop/prompt.py": """
from django.utils import timezone
from promptreview import agiven, given, record
from shop.models import Order

@record
def build(question):
    orders = given("orders", lambda: list(Order.objects.values("item", "total", "created")))
    try:
        last = given("last", lambda: Order.objects.get(pk=99).item)
    except Order.DoesNotExist:
        last = "none"
    return f"Never promise a date. {given('now', timezone.now)} {orders} {last} {question}"

@record
async def counted():
    return f"{await agiven('count', Order.objects.acount)} orders"

@record(ignore=["order"])
def about(order):
    return given("item", lambda: order.item)

@record
def of_instance(order):
    return order.item

@record
def of_query():
    return str(given("orders", Order.objects.all))
""",
    "use.py": """
import django
django.setup()
from asgiref.sync import async_to_sync
from django.db import connection
from shop import prompt
from shop.models import Order
with connection.schema_editor() as editor:
    editor.create_model(Order)
order = Order.objects.create(item="kettle", total="19.90")
prompt.build("Where is it?"), prompt.build("Where is it?"), async_to_sync(prompt.counted)()
prompt.about(order), prompt.of_instance(order), prompt.of_query()
""",
}


def record(shop):
    done = shop.python("use.py", PROMPTREVIEW_RECORD="1", WITH_DATABASE="1")
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture
def shop(repository):
    repository.write(FILES)
    repository.variables["DJANGO_SETTINGS_MODULE"] = "settings"
    return repository


def test_a_builder_with_a_query_replays_with_no_database(shop):
    record(shop)
    record(shop)
    assert "3 of 3 matched" in shop.promptreview("replay").stdout
    assert "3 passed" in shop.pytest().stdout
    shop.edit("shop/prompt.py", "Never", "Always")
    assert "2 of 3 matched" in shop.promptreview("replay").stdout


def test_an_instance_and_a_query_are_refused_with_the_way_out(shop):
    instance, query = record(shop).stderr.splitlines()
    assert "order is a Order, which cannot be recorded" in instance
    assert "promptreview.given(name, function)" in instance
    assert "given(orders) is a QuerySet" in query
    assert "`capture = true`" in query


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("", 'name it in `setup`, as in setup = "django:setup"'),
        ('setup = "django:set_up"', "cannot run django:set_up, named in `setup`: AttributeError"),
        ('setup = "django"', "it is no function"),
    ],
)
def test_a_missing_or_wrong_setup_is_named(shop, setting, said):
    record(shop)
    shop.edit("promptreview.toml", 'setup = "django:setup"', setting)
    done = shop.promptreview("replay")
    assert done.returncode == 2
    assert said in done.stderr
