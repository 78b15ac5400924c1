"""What the org says about itself: data spaces, objects, mappings and packages."""

from urllib.parse import urlencode

from tests.standin.wire import Reply, refusal

NOT_FOUND = refusal(404, "NOT_FOUND", "The requested resource does not exist")
_ENTITIES_TO_A_PAGE = 3


def data_spaces(org, _):
    return Reply({"dataSpaces": [{"name": name} for name in org.data_spaces]})


def entities(org, request):
    kind, start = request.params["entityType"], int(request.params.get("offset", 0))
    suffix = {"DataModelObject": "__dlm", "DataLakeObject": "__dll"}[kind]
    names = [name for name in org.tables() if name.endswith(suffix) and org.is_in_space(request)]
    end = start + _ENTITIES_TO_A_PAGE
    body = {"metadata": [{"name": name, "type": kind} for name in names[start:end]]}
    if end < len(names):
        body["nextPageUrl"] = f"{request.path}?{urlencode(request.params | {'offset': end})}"
    return Reply(body)


def mappings(org, request):
    if not (dmo := request.params.get("dmoDeveloperName")):
        return refusal(400, "BAD_REQUEST", "dmoDeveloperName is required")
    found = [
        {
            "developerName": f"{dlo}_to_{dmo}",
            "sourceEntityDeveloperName": dlo,
            "targetEntityDeveloperName": dmo,
            "status": "ACTIVE",
            "fieldMappings": [
                {"sourceFieldDeveloperName": source, "targetFieldDeveloperName": target}
                for source, target in fields.items()
            ],
        }
        for dlo, fields in org.mappings.get(dmo, {}).items()
        if request.params.get("dloDeveloperName", dlo) == dlo and org.is_in_space(request)
    ]
    return Reply({"objectSourceTargetMaps": found}) if found else NOT_FOUND


def packages(org, request):
    if "InstalledSubscriberPackage" not in request.params.get("q", ""):
        return refusal(400, "INVALID_TYPE", "Only installed packages can be queried here")
    parts = ("MajorVersion", "MinorVersion", "PatchVersion", "BuildNumber")
    records = [
        {
            "SubscriberPackage": {"NamespacePrefix": namespace},
            "SubscriberPackageVersion": dict(zip(parts, (*version, 0, 0), strict=False)),
        }
        for namespace, version in (("other", (9, 999)), ("ssot", org.package_version))
        if version
    ]
    return Reply({"totalSize": len(records), "done": True, "records": records})


ROUTES = {
    "/ssot/data-spaces": data_spaces,
    "/ssot/metadata-entities": entities,
    "/ssot/data-model-object-mappings": mappings,
    "/tooling/query": packages,
}
